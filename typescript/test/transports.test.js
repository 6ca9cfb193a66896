import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { createClient, webSocket } from "wiredrift-protocol/app-server/client";
import { childProcess, lines } from "wiredrift-protocol/app-server/node";
import { WebSocket, WebSocketServer } from "ws";
import { DELTA, delta } from "./support/scripted.js";

describe("lines", () => {
  test("a byte-order mark, CRLF, blank lines and an unended last line, cut at every size", async () => {
    const texts = ["é", "\u{1f600}\u2028", "\ufefflast"];
    const bytes = Buffer.from(
      `\ufeff${texts.map((text) => JSON.stringify(delta(text))).join("\r\n \r\n\n")}`,
    );
    for (let size = 1; size <= bytes.length; size++) {
      const [input, heard] = [new PassThrough({ objectMode: true }), []];
      const client = createClient(lines(input, new PassThrough()), { onError: (error) => heard.push(error) });
      client.on(DELTA, (params) => heard.push(params.delta));
      for (let start = 0; start < bytes.length; start += size)
        input.write(bytes.subarray(start, start + size));
      input.end();
      await client.closed;
      assert.deepEqual(heard, texts);
    }
  });

  test("a line past the limit is refused before it ends", async () => {
    const input = new PassThrough();
    const client = createClient(lines(input, new PassThrough()), { maxFrameBytes: 1000 });
    for (let count = 0; count < 3; count++) input.write("x".repeat(400));
    assert.match((await client.closed).message, /over 1000 bytes/);
  });

  test("closing writes what is queued", async () => {
    const output = new PassThrough();
    const client = createClient(lines(new PassThrough(), output));
    client.notify("initialized");
    await client.close();
    assert.equal((await output.toArray()).join(""), '{"jsonrpc":"2.0","method":"initialized"}\n');
  });
});

describe("a child process", () => {
  const node = (script, options) => createClient(childProcess(process.execPath, ["-e", script], options));
  const replyWith = (result) => `console.log(JSON.stringify({ id: 1, result: ${result} }));`;

  test("that cannot start says so", async () => {
    const client = createClient(childProcess("./no such server"));
    await assert.rejects(client.requestUntyped("m"), /could not run `.\/no such server`.*ENOENT/);
    await client.close();
  });

  test("that exits has its last frame delivered and its status told", async () => {
    const client = node(`${replyWith('process.env.WORD + "x".repeat(1e6)')} process.exitCode = 3`, {
      env: { WORD: "a" },
    });
    const [last, unanswered] = [client.requestUntyped("m"), client.requestUntyped("m")];
    await assert.rejects(unanswered, { name: "ClosedError", message: /exited with status 3/ });
    assert.equal(await last, `a${"x".repeat(1e6)}`);
  });

  test("that closes its output ends the connection", async () => {
    const client = node("fs.closeSync(1); process.stdin.resume()");
    await assert.rejects(client.requestUntyped("m"), /closed its input or output/);
  });

  test("whose own child keeps the output open still ends the connection", async () => {
    const client = createClient(childProcess("sh", ["-c", "exec 3<&0; cat <&3 4>&1 >/dev/null & exit 4"]));
    assert.match((await client.closed).message, /status 4/);
  });

  test("that ignores the end of its input and SIGTERM is killed", async () => {
    const script = `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); ${replyWith("process.pid")}`;
    const client = node(script, { graceMs: 20 });
    const pid = await client.requestUntyped("m");
    await client.close();
    assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
  });
});

describe("a WebSocket", () => {
  /** Answers `echo` as text and `binary` as bytes, and hangs up on anything else. */
  async function listen(t, options) {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0, ...options });
    t.after(() => server.close());
    server.on("connection", (socket) =>
      socket.on("message", (data) => {
        const { id, method, params } = JSON.parse(data);
        if (method === "bye") socket.close(4000, "going home");
        else socket.send(JSON.stringify({ id, result: params }), { binary: method === "binary" });
      }),
    );
    await once(server, "listening");
    return `ws://127.0.0.1:${server.address().port}/?token=secret`;
  }

  test("queues calls until it opens, and tells why it closed", async (t) => {
    const client = createClient(webSocket(new URL(await listen(t)), { WebSocket }));
    const calls = ["echo", "binary"].map((method) => client.requestUntyped(method, ["é"]));
    assert.deepEqual(await Promise.all(calls), [["é"], ["é"]]);
    await assert.rejects(client.requestUntyped("bye"), /code 4000: going home/);
  });

  test("can be given open, or closed", async (t) => {
    const socket = new WebSocket(await listen(t));
    await once(socket, "open");
    const client = createClient(webSocket(socket));
    assert.deepEqual(await client.requestUntyped("echo", [1]), [1]);
    await Promise.all([client.close(), once(socket, "close")]);
    await assert.rejects(createClient(webSocket(socket)).requestUntyped("echo"), /already closed/);
  });

  test("that is refused rejects its calls, without the token", async (t) => {
    const client = createClient(webSocket(await listen(t, { verifyClient: () => false }), { WebSocket }));
    await assert.rejects(client.requestUntyped("echo"), /could not connect.*401/);
    assert.doesNotMatch((await client.closed).stack, /secret/);
  });

  test("is the runtime's own by default, and a clear error where there is none", async (t) => {
    const script = `
      import { createClient, webSocket } from "wiredrift-protocol/app-server/client";
      const client = createClient(webSocket(${JSON.stringify(await listen(t))}));
      console.log(...(await client.requestUntyped("binary", ["heard"])));
      await client.close();`;
    const run = (flag) => promisify(execFile)(process.execPath, [flag, "--input-type=module", "-e", script]);
    assert.equal((await run("--experimental-websocket")).stdout, "heard\n");
    await assert.rejects(run("--no-experimental-websocket"), { stderr: /no global WebSocket: use Node 22/ });
  });
});

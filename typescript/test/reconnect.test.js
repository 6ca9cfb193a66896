import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { createClient, RpcError, webSocket } from "wiredrift-protocol/app-server/client";
import { childProcess } from "wiredrift-protocol/app-server/node";
import { createServer, memory } from "wiredrift-protocol/app-server/server";
import { WebSocket, WebSocketServer } from "ws";
import { approval, APPROVAL, delta, DELTA } from "./support/scripted.js";
import { randomFrom } from "./support/random.js";

const quickly = { delayMs: 1 };
const until = (client, wanted) =>
  new Promise((resolve) => client.onState((state, error) => state === wanted && resolve(error)));

/** A transport that starts a new server each time. `log` has the server's number and each message that it got. */
function restarting() {
  const [servers, log] = [[], []];
  const transport = (receiver) => {
    const [clientEnd, serverEnd] = memory();
    const number = servers.length;
    const server = createServer(serverEnd, { onUnknownNotification: (method) => log.push(`${number} ${method}`) });
    servers.push(server);
    for (const method of ["hello", "echo", "hang"]) {
      server.handleUntyped(method, (params) => {
        log.push(`${number} ${method}`);
        return method === "hang" ? new Promise(() => {}) : params;
      });
    }
    return clientEnd(receiver);
  };
  return { transport, servers, log };
}

test("a lost call is not repeated, and new messages wait for the new handshake", async (t) => {
  const { transport, servers, log } = restarting();
  const handshake = async (client) => {
    await client.requestUntyped("hello");
    client.notifyUntyped("ready");
  };
  const client = createClient(transport, { reconnect: quickly, handshake });
  t.after(() => client.close());
  const states = [client.state];
  client.onState((state) => states.push(state));

  const lost = assert.rejects(client.requestUntyped("hang"), { name: "ClosedError" });
  await client.requestUntyped("echo");
  void servers[0].close();
  await lost;

  const params = { text: "as it was" };
  const controller = new AbortController();
  const abandoned = assert.rejects(client.requestUntyped("hang", {}, controller), { name: "AbortError" });
  client.notifyUntyped("note");
  const echoed = client.requestUntyped("echo", params);
  params.text = "changed";
  controller.abort();
  assert.deepEqual(await echoed, { text: "as it was" });
  await abandoned;
  assert.deepEqual(log, ["0 hello", "0 ready", "0 hang", "0 echo", "1 hello", "1 ready", "1 note", "1 echo"]);
  assert.deepEqual(states, ["connecting", "open", "reconnecting", "open"]);
});

test("listeners, loops and handlers stay, and a wait or an old answer does not", async (t) => {
  const { transport, servers } = restarting();
  const client = createClient(transport, { reconnect: quickly });
  t.after(() => client.close());
  const [heard, asked, loop] = [[], [], client.notifications(DELTA)];
  client.on(DELTA, (params) => heard.push(params.delta));
  client.handle(APPROVAL, (_, { signal }) => new Promise((answer) => asked.push({ answer, signal })));
  const wait = assert.rejects(client.waitFor("turn/completed"), { name: "ClosedError" });

  servers[0].request(APPROVAL, approval(1).params).catch(() => {});
  await client.requestUntyped("echo");
  void servers[0].close();
  await Promise.all([wait, until(client, "open")]);
  assert.ok(asked[0].signal.aborted);

  // It has the same id as the old one.
  const decision = servers[1].request(APPROVAL, approval(2).params);
  servers[1].notify(DELTA, delta("again").params);
  assert.equal((await loop.next()).value.delta, "again");
  asked[0].answer({ decision: "accept" });
  asked[1].answer({ decision: "decline" });
  assert.deepEqual([await decision, heard], [{ decision: "decline" }, ["again"]]);
});

test("waits double up to their limit, and the client gives up after `maxAttempts`", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  t.mock.method(Math, "random", () => 1);
  const times = [];
  const refusing = (receiver) => {
    times.push(Date.now());
    queueMicrotask(() => receiver.closed("refused"));
    return { opened: new Promise(() => {}), send: assert.fail, close() {} };
  };
  const client = createClient(refusing, { reconnect: { delayMs: 100, maxDelayMs: 400, maxAttempts: 5 } });
  const late = assert.rejects(client.requestUntyped("echo", {}, { timeoutMs: 200 }), { name: "TimeoutError" });
  const call = assert.rejects(client.requestUntyped("echo"), { name: "ClosedError", message: "refused" });
  for (await setImmediate(); client.state !== "closed"; await setImmediate()) t.mock.timers.tick(100);
  await Promise.all([late, call]);
  assert.deepEqual(times, [0, 100, 300, 700, 1100]);
});

test("a handshake that calls the outer client ends with a message that says so", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const client = createClient(restarting().transport, { handshake: () => client.requestUntyped("hello") });
  await setImmediate();
  t.mock.timers.tick(30_000);
  assert.match((await client.closed).message, /must call the client that it is given/);
});

test("a failed handshake is reported and tried again, or closes a client that does not reconnect", async (t) => {
  const [faults, refusal] = [[], new RpcError(1, "wrong token")];
  const handshake = () => (faults.length < 2 ? Promise.reject(refusal) : undefined);
  const once = createClient(restarting().transport, { handshake });
  await assert.rejects(once.requestUntyped("echo"), { message: "the handshake failed: wrong token", cause: refusal });

  const onError = (error) => faults.push(error.cause);
  const client = createClient(restarting().transport, { handshake, reconnect: quickly, onError });
  t.after(() => client.close());
  assert.deepEqual([await client.requestUntyped("echo", [1]), faults], [[1], [refusal, refusal]]);
});

test("closing during a wait stops it, and a transport that opens only once says so", async () => {
  const { transport, servers } = restarting();
  const client = createClient(transport, { reconnect: { delayMs: 60_000 } });
  void servers[0].close();
  await until(client, "reconnecting");
  const call = assert.rejects(client.requestUntyped("echo"), { message: "the client closed the connection" });
  await Promise.all([client.close(), call]);
  assert.throws(() => client.notify("initialized"), { message: "the client closed the connection" });
  assert.equal(servers.length, 1);

  const [clientEnd, serverEnd] = memory();
  void createServer(serverEnd).close();
  assert.match((await createClient(clientEnd, { reconnect: quickly }).closed).message, /can be opened only once/);
});

test("a WebSocket client waits for a server that is down, and finds it when it is back", async (t) => {
  const listen = async (port) => {
    const sockets = new WebSocketServer({ host: "127.0.0.1", port });
    sockets.on("connection", (socket) => createServer(webSocket(socket)).handleUntyped("echo", (params) => params));
    t.after(() => sockets.close());
    await once(sockets, "listening");
    return sockets;
  };
  const first = await listen(0);
  const { port } = first.address();
  const client = createClient(
    webSocket(() => new WebSocket(`ws://127.0.0.1:${port}`)),
    { reconnect: quickly },
  );
  t.after(() => client.close());
  await client.requestUntyped("echo");
  first.close();
  for (const socket of first.clients) socket.terminate();
  assert.match((await until(client, "reconnecting")).message, /1006/);
  const call = client.requestUntyped("echo", [1]);
  assert.match((await until(client, "reconnecting")).message, /could not connect/);
  await listen(port);
  assert.deepEqual(await call, [1]);
});

test("a child process that has died is started again", async (t) => {
  const program = `require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    if (method === "die") process.exit(3);
    console.log(JSON.stringify({ id, result: process.pid }));
  })`;
  const client = createClient(childProcess(process.execPath, ["-e", program]), { reconnect: quickly });
  t.after(() => client.close());
  const first = await client.requestUntyped("pid");
  await assert.rejects(client.requestUntyped("die"), /exited with status 3/);
  assert.notEqual(await client.requestUntyped("pid"), first);
});

test("whenever connections are cut, each call settles, runs at most once, and runs in order", async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const random = randomFrom(seed);
    const { transport, servers } = restarting();
    const ran = [];
    const counting = (receiver) => {
      const link = transport(receiver);
      let isGreeted = false;
      servers.at(-1).handleUntyped("hello", () => (isGreeted = true));
      servers.at(-1).handleUntyped("echo", ([number]) => (ran.push(isGreeted ? number : NaN), number));
      return link;
    };
    const handshake = (client) => client.requestUntyped("hello");
    const client = createClient(counting, { reconnect: { delayMs: 0 }, handshake, onError: assert.fail });
    const calls = [];
    while (calls.length < 40) {
      const step = random(8);
      if (step === 0) void servers.at(-1).close();
      else if (step < 4) await setImmediate();
      else calls.push(client.requestUntyped("echo", [calls.length]).catch(({ name }) => name));
    }
    for (const [number, outcome] of (await Promise.all(calls)).entries()) {
      assert.ok(outcome === number || outcome === "ClosedError", `seed ${seed}: call ${number} gave ${outcome}`);
    }
    assert.ok(ran.every((number, index) => number > (ran[index - 1] ?? -1)), `seed ${seed}: ${ran}`);
    await client.close();
  }
});

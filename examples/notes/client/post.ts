/** Calls the same server over HTTP, with nothing but `fetch`. */

async function post(token: string, body: unknown): Promise<void> {
  const response = await fetch(`http://${process.argv[2]}/rpc`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  console.log(response.status, await response.text());
}

const call = (id: number, method: string, params?: object) => ({ jsonrpc: "2.0", id, method, params });

await post("ann-secret", call(1, "note/add", { text: "call Bob", tags: ["today"] }));
await post("bob-secret", [call(2, "note/delete", { id: 1 }), call(3, "note/watch")]);
await post("a-guess", call(4, "note/delete", { id: 1 }));

// Only compiled. A line under `@ts-expect-error` fails the build unless the compiler refuses it.

import type { Socket } from "node:net";
import type { v2 } from "wiredrift-protocol/app-server";
import { createClient, webSocket, type Client } from "wiredrift-protocol/app-server/client";
import { childProcess, lines } from "wiredrift-protocol/app-server/node";
import type { Client as Sidecar } from "wiredrift-protocol/sidecar/client";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function holds<_Claim extends true>(): void;
declare const client: Client;
declare const sidecar: Sidecar;

const started = await client.request("thread/start", { cwd: "/" }, { timeoutMs: 1 });
holds<Same<typeof started, v2.ThreadStartResponse>>();
const untyped = await client.requestUntyped("anything");
holds<Same<typeof untyped, unknown>>();
client.notify("initialized");

// @ts-expect-error no such method
await client.request("thread/begin", {});
// @ts-expect-error a method of the other protocol
await sidecar.request("thread/start", {});
// @ts-expect-error a request that only the server sends
await client.request("currentTime/read", {});
// @ts-expect-error the params are missing
await client.request("turn/start");
// @ts-expect-error a member is missing
await client.request("turn/start", { threadId: "t" });
// @ts-expect-error a member has the wrong type
await client.request("thread/start", { cwd: 1 });
// @ts-expect-error a member is misspelt
await client.request("thread/start", { cdw: "/" });
// @ts-expect-error the result of another method
(await client.request("thread/start", {})) satisfies v2.TurnStartResponse;
// @ts-expect-error a request is not a notification
client.notify("thread/start", {});
// @ts-expect-error this notification has no params
client.notify("initialized", { now: true });

client.on("item/completed", ({ item }) => {
  if (item.type === "commandExecution") holds<Same<typeof item.status, v2.CommandExecutionStatus>>();
});
const ended = await client.waitFor("turn/completed", { where: ({ turn }) => turn.id === "t" });
holds<Same<typeof ended, v2.TurnCompletedNotification>>();

// @ts-expect-error no such notification
client.on("item/ended", () => {});
// @ts-expect-error the params of another notification
client.on("turn/started", (params: v2.ItemStartedNotification) => params);

client.handle("item/commandExecution/requestApproval", () => ({ decision: "accept" }));
client.handle("item/commandExecution/requestApproval", async ({ approvalId }, { signal }) => {
  holds<Same<typeof approvalId, string>>();
  return { decision: signal.aborted ? "cancel" : "decline" };
});

// @ts-expect-error a decision of the other protocol
client.handle("item/commandExecution/requestApproval", () => ({ decision: "approved" }));
// @ts-expect-error the same, later
client.handle("item/commandExecution/requestApproval", async () => ({ decision: "approved" }));
// @ts-expect-error no result
client.handle("item/commandExecution/requestApproval", () => {});

// The platform's own sockets and streams fit the transports.
declare const socket: Socket;
createClient(webSocket(new WebSocket("ws://localhost")));
createClient(webSocket("ws://localhost", { WebSocket }));
createClient(lines(socket, socket));
createClient(lines(process.stdin, process.stdout));
createClient(childProcess("server", [], { env: process.env }));

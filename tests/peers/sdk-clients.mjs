// The official clients, for tests that live outside this folder and so cannot import them by name.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

export * as acp from "@agentclientprotocol/sdk";
export * as mcp from "@modelcontextprotocol/client";
export const mcp1 = { ...types, Client, StdioClientTransport, StreamableHTTPClientTransport };

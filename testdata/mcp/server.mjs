// A kernel's status server on the official TypeScript SDK, for fprint to probe.
//
//   node server.mjs v1|v2 stdio|http STATUS_JSON
//
// v1 speaks the protocol up to 2025-11-25, and v2 only 2026-07-28. Over HTTP it
// listens on loopback, prints its URL and asks for the bearer token in TOKEN.
import { createServer } from "node:http";
import { Readable } from "node:stream";

const [sdk, transport, status] = process.argv.slice(2);

/**
 * @template {{ registerTool: Function }} Server
 * @param {new (info: { name: string, version: string }) => Server} McpServer
 * @returns {Server}
 */
function kernel(McpServer) {
  const server = new McpServer({ name: "kernel", version: "1.0.0" });
  server.registerTool("get_kernel_status", {}, () => ({ content: [{ type: "text", text: status }] }));
  server.registerTool("broken", {}, () => {
    throw new Error("the kernel is not loaded");
  });
  return server;
}

/** @param {import("node:http").RequestListener} handle */
function listen(handle) {
  const http = createServer((request, response) =>
    request.headers.authorization === `Bearer ${process.env.TOKEN}` ? handle(request, response) : response.writeHead(401).end(),
  );
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}

async function v1() {
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  if (transport === "stdio") {
    const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
    return kernel(McpServer).connect(new StdioServerTransport());
  }
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const sessions = new Map();
  listen(async (request, response) => {
    let session = sessions.get(request.headers["mcp-session-id"]);
    if (!session) {
      session = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => sessions.set(id, session),
      });
      await kernel(McpServer).connect(session);
    }
    await session.handleRequest(request, response);
  });
}

async function v2() {
  const { McpServer, createMcpHandler } = await import("@modelcontextprotocol/server");
  if (transport === "stdio") {
    const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
    return serveStdio(() => kernel(McpServer), { legacy: "reject" });
  }
  const handler = createMcpHandler(() => kernel(McpServer), { legacy: "reject" });
  listen(async (request, response) => {
    const { method, headers, url } = request;
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await handler.fetch(new Request(`http://${headers.host}${url}`, { method, headers, body, duplex: "half" }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });
}

await { v1, v2 }[sdk]();

// Opens either official TypeScript client behind one interface.

/** What the Go tests pass to a script: `VERSION URL` or `VERSION COMMAND...`. */
export interface Target {
  version: "1" | "2";
  server: URL | { command: string; args: string[]; env: Record<string, string> };
}

export type Arguments = Record<string, unknown>;

export interface Result {
  text: string;
  structured: unknown;
  isError: boolean;
}

export interface Connection {
  /** Lists the tools, which makes the client check later results against their output schemas. */
  tools(): Promise<{ name: string; outputSchema?: unknown }[]>;
  call(name: string, args: Arguments): Promise<Result>;
  close(): Promise<void>;
}

export type Ask = (message: string) => "accept" | "decline" | "cancel";

export function parseTarget([version, first, ...args]: string[]): Target {
  if ((version !== "1" && version !== "2") || first === undefined) {
    throw new Error("usage: 1|2 URL|COMMAND...");
  }
  if (first.startsWith("http://")) {
    return { version, server: new URL(first) };
  }
  const env = Object.entries(process.env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { version, server: { command: first, args, env: Object.fromEntries(env) } };
}

/** Without `ask`, the client declares that it cannot ask a person. */
export function connect(target: Target, ask?: Ask): Promise<Connection> {
  return target.version === "1" ? connectV1(target, ask) : connectV2(target, ask);
}

const identity = { name: "lotse-interop", version: "0" };

async function connectV1({ server }: Target, ask?: Ask): Promise<Connection> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const { CallToolResultSchema, ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");

  const client = new Client(identity, { capabilities: ask ? { elicitation: {} } : {} });
  if (ask) {
    client.setRequestHandler(ElicitRequestSchema, (request) => ({ action: ask(request.params.message) }));
  }
  await client.connect(server instanceof URL ? new StreamableHTTPClientTransport(server) : new StdioClientTransport(server));
  return {
    tools: async () => (await client.listTools()).tools,
    call: async (name, args) => toResult(CallToolResultSchema.parse(await client.callTool({ name, arguments: args }))),
    close: () => client.close(),
  };
}

async function connectV2({ server }: Target, ask?: Ask): Promise<Connection> {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");

  const client = new Client(identity, { capabilities: ask ? { elicitation: {} } : {}, versionNegotiation: { mode: "auto" } });
  if (ask) {
    client.setRequestHandler("elicitation/create", (request) => ({ action: ask(request.params.message) }));
  }
  await client.connect(server instanceof URL ? new StreamableHTTPClientTransport(server) : new StdioClientTransport(server));
  if (client.getNegotiatedProtocolVersion() !== "2026-07-28") {
    throw new Error("the client fell back to the older protocol");
  }
  return {
    tools: async () => (await client.listTools()).tools,
    call: async (name, args) => toResult(await client.callTool({ name, arguments: args })),
    close: () => client.close(),
  };
}

function toResult(result: { content: { type: string; text?: string }[]; structuredContent?: unknown; isError?: boolean }): Result {
  return { text: result.content[0]?.text ?? "", structured: result.structuredContent, isError: result.isError ?? false };
}

import type { Connection } from "@fieldwork/agents/mcp/connection";
import type { Reader } from "@fieldwork/agents/mcp/reader";
import type { ToolCaller } from "@fieldwork/mailbox/tool-calls";
import type { Caller } from "../operation.ts";

/** Whoever calls an MCP tool. Only `reader` and `connection` keep to the agent's boundary and policies. */
export interface ConnectedAgent extends Caller {
  connection: Connection;
  reader: Reader;
  caller: ToolCaller;
}

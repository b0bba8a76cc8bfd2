// Stands in for the MCP SDK's Node shims, whose Ajv would load at every start. It checks only the answers to a server's
// own questions, and ours asks none.
export { default as process } from "node:process";

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("The MCP server is bundled without a validator of JSON Schemas.");
  }
}

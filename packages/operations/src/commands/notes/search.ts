import { search } from "@fieldwork/workspace/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, count, operation, withDefault } from "../../operation.ts";
import { renderChunks } from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "search internal dns",
  input: { text: argument("<text...>"), limit: withDefault(count("--limit <n>", "show at most this many"), 20), at },
  run: ({ text, ...options }, { cwd }) => inWorkspace(cwd, (workspace) => search(workspace, text.join(" "), options)),
  text: ({ items }) => renderChunks(items) || "No chunk holds all of those words.",
});

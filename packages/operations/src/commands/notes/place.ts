import { place } from "@fieldwork/workspace/edits/place";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, choice, count, flag, operation, option } from "../../operation.ts";
import { renderSaved } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "place ops/backups core/material",
  input: {
    chunk: argument("<chunk>"),
    scope: argument("<scope>"),
    type: choice("--type <type>", "default: instance, or relates with --kind", ["instance", "relates"]),
    relates: flag("--relates", "the same as --type relates", { implies: { type: "relates" } }),
    kind: option("--kind <kind>", "binding, tension, answer, or your own"),
    why: option("--why <sentence>", "the reason, for whoever reviews it"),
    seq: count("--seq <n>", "its position in an ordered scope"),
    remove: flag("--remove", "take it off"),
    commit,
  },
  run: ({ chunk, scope, ...options }, { cwd }) =>
    inCheckout(cwd, (workspace) => place(workspace, chunk, scope, options)),
  text: (result) => renderSaved(`Done: ${result.summary}`, result),
});

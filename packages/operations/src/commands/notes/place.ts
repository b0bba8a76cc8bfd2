import { place } from "@fieldwork/workspace/edits/place";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, choice, count, flag, list, operation, option } from "../../operation.ts";
import { dim, lines, renderSaved, wrapped } from "../../render/index.ts";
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
    quote: list(
      "--quote <words>",
      "the passage in the chunk, and then in the scope (default for a tension: the likeliest)",
    ),
    seq: count("--seq <n>", "its position in an ordered scope"),
    remove: flag("--remove", "take it off"),
    commit,
  },
  run: ({ chunk, scope, quote, ...options }, { cwd }) =>
    inCheckout(cwd, (workspace) => place(workspace, chunk, scope, { ...options, quotes: quote })),
  text: (result, { quote }) =>
    lines(
      renderSaved(`Done: ${result.summary}`, result),
      ...(result.quotes ?? []).map((words) => wrapped("  ", dim(`“${words}”`))),
      !quote &&
        result.quotes &&
        "It closes when one of these changes. To name other passages, repeat this with --quote twice.",
    ),
});

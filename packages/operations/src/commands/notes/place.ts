import { place } from "@fieldwork/workspace/edits/place";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, choice, count, flag, list, operation, option } from "../../operation.ts";
import { dim, lines, renderSaved, wrapped } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  example: "place ops/backups core/material",
  details:
    "A conflict (--kind tension) quotes one passage from each note, and closes when either passage is edited. A conflict that you write by hand with no quotes stays open until you settle or remove it. Once you remove a conflict, the sentinel does not propose it again while both passages stay the same.",
  input: {
    chunk: argument("<note>", "the note, by its path or id"),
    scope: argument("<target>", "the note to link it to, or the folder or type to put it in"),
    type: choice(
      "--type <type>",
      "instance puts it in the target; relates links to it (default: relates with --kind, else instance)",
      ["instance", "relates"],
    ),
    relates: flag("--relates", "the same as --type relates", { implies: { type: "relates" } }),
    kind: option("--kind <kind>", "`binding` (a link), `tension` (a conflict), `answer`, or your own"),
    why: option("--why <sentence>", "the reason, for whoever reviews it"),
    quote: list(
      "--quote <words>",
      "the passage in the note; repeat for the one in the target (default for a conflict: the likeliest)",
    ),
    seq: count("--seq <n>", "its position in an ordered folder"),
    remove: flag("--remove", "remove the link, or take the note out"),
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

import { resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { plural } from "@fieldwork/core/plural";
import { findTraces, requireNothingUnmerged, type Traces, uninstall } from "@fieldwork/operations/uninstall/uninstall";
import { type Context, type Outcome, print } from "../outcome.ts";
import { canAsk, choose } from "../prompt.ts";
import { renderHooksLeft } from "../render/hooks.ts";
import { lines, table, yellow } from "../render/terminal.ts";

function rowsOf({ hooks, agent_files, refs, settings, folders }: Traces): string {
  const rows = [
    ["Git hooks", hooks.join(", ")],
    ["Its part of", agent_files.join(", ")],
    [
      "Refs",
      refs.length > 0 ? `${plural(refs.length, "ref")}, with this clone's runs, verdicts, trips and transcripts` : "",
    ],
    ["Git settings", settings.join(", ")],
    ["Caches", folders.join(", ")],
  ];
  return table(
    rows.filter(([, listed]) => listed),
    "  ",
  );
}

const KEPT = "Your notes, patterns, policies and fieldwork.yaml stay, and so does what is on a remote.";

export async function run(context: Context, { dryRun, yes }: { dryRun?: boolean; yes?: boolean }): Promise<Outcome> {
  const launcher = { node: process.execPath, program: resolve(process.argv[1] ?? "") };
  const traces = await findTraces(context.cwd, launcher);
  if (rowsOf(traces) === "") return { json: traces, text: () => "This clone has nothing of Fieldwork's to remove." };
  const preview = lines("This would remove:", rowsOf(traces), KEPT);
  if (dryRun) {
    const blockers = traces.unmerged.map(({ what, hint }) => `${yellow(what)} ${hint}`);
    return { json: traces, text: () => lines(preview, ...blockers) };
  }
  requireNothingUnmerged(traces);
  if (!yes) {
    if (!context.json) print(process.stderr, preview);
    if (!canAsk(context))
      throw new FieldworkError("POLICY_VIOLATION", "Nothing was removed, because nobody could be asked.", {
        hint: "Add --yes to remove it.",
        details: { ...traces },
      });
    if ((await choose("Remove it? [y]es, [N]o", "yn", "n")) === "n")
      throw new FieldworkError("USAGE", "Stopped. Nothing was removed.");
  }
  const json = await uninstall(context.cwd, launcher);
  const text = (): string =>
    lines(
      yes ? lines("Removed:", rowsOf(json), KEPT) : "Removed.",
      renderHooksLeft(json),
      json.agent_files.length > 0 && "If your team shares the agents' files, commit the changes to them.",
    );
  return { json, text };
}

import { FieldworkError, plural } from "@fieldwork/core";
import { flag, Outcome, operation, type Person } from "../../operation.ts";
import { lines, renderHooksLeft, table, yellow } from "../../render/index.ts";
import { findTraces, requireNothingUnmerged, type Traces, uninstall } from "../../uninstall/uninstall.ts";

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

export default operation({
  example: "uninstall --dry-run",
  input: {
    dryRun: flag("-n, --dry-run", "only say what would be removed", { conflicts: ["yes"] }),
    yes: flag("-y, --yes", "do not ask"),
  },
  async run({ dryRun, yes }, person: Person) {
    const traces = await findTraces(person.cwd, person.launcher);
    if (rowsOf(traces) === "") return new Outcome(traces, () => "This clone has nothing of Fieldwork's to remove.");
    const preview = lines("This would remove:", rowsOf(traces), KEPT);
    if (dryRun) {
      const blockers = traces.unmerged.map(({ what, hint }) => `${yellow(what)} ${hint}`);
      return new Outcome(traces, () => lines(preview, ...blockers));
    }
    requireNothingUnmerged(traces);
    if (!yes) {
      if (!person.json) person.tell(preview);
      if (!person.canAsk())
        throw new FieldworkError("POLICY_VIOLATION", "Nothing was removed, because nobody could be asked.", {
          hint: "Add --yes to remove it.",
          details: { ...traces },
        });
      if ((await person.choose("Remove it? [y]es, [N]o", "yn", "n")) === "n")
        throw new FieldworkError("USAGE", "Stopped. Nothing was removed.");
    }
    const json = await uninstall(person.cwd, person.launcher);
    const text = (): string =>
      lines(
        yes ? lines("Removed:", rowsOf(json), KEPT) : "Removed.",
        renderHooksLeft(json),
        json.agent_files.length > 0 && "If your team shares the agents' files, commit the changes to them.",
      );
    return new Outcome(json, text);
  },
});

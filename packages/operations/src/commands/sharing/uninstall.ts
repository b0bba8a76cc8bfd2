import { FieldworkError, plural } from "@fieldwork/core";
import { flag, Outcome, operation, type Person } from "../../operation.ts";
import { lines, paragraphs, renderHooksLeft, repositoryPlace, table, yellow } from "../../render/index.ts";
import { findTraces, requireNothingUnmerged, type Traces, uninstall } from "../../uninstall/uninstall.ts";

const listed = (files: string[]): string => files.map((file) => repositoryPlace({ file })).join(", ");

function rowsOf({ hooks, agent_files, refs, settings, folders }: Traces): string {
  const rows = [
    ["Git hooks", hooks.join(", ")],
    ["Agent setup", agent_files.length > 0 ? `Fieldwork's entries in ${listed(agent_files)}` : ""],
    [
      "Run history",
      refs.length > 0 ? `this clone's runs and your decisions on them (${plural(refs.length, "git ref")})` : "",
    ],
    ["Git settings", settings.join(", ")],
    ["Caches", listed(folders)],
  ];
  return table(
    rows.filter(([, what]) => what),
    "  ",
  );
}

const KEPT = "Your notes, patterns, policies and fieldwork.yaml stay, and so does what is on a remote.";

const stayingOf = ({ staying }: Traces): string =>
  lines(
    ...staying.map(
      (file) =>
        `${repositoryPlace({ file })} stays: a worker still runs there, or it may hold work that the remote lacks. Delete it once you need neither.`,
    ),
  );

export default operation({
  example: "uninstall --dry-run",
  input: {
    dryRun: flag("-n, --dry-run", "only say what would be removed", { conflicts: ["yes"] }),
    yes: flag("-y, --yes", "do not ask"),
  },
  async run({ dryRun, yes }, person: Person) {
    const traces = await findTraces(person.cwd, person.launcher);
    if (rowsOf(traces) === "")
      return new Outcome(traces, () => stayingOf(traces) || "This clone has nothing of Fieldwork's to remove.");
    const preview = lines("This would remove:", rowsOf(traces), KEPT, stayingOf(traces));
    if (dryRun) {
      const blockers = traces.unmerged.map(({ what, hint }) => `  ${what} ${hint}`);
      const heading = blockers.length > 0 && yellow("Nothing can be removed yet, because work would be lost:");
      return new Outcome(traces, () => paragraphs(preview, lines(heading, ...blockers)));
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
        yes ? lines("Removed:", rowsOf(json), KEPT, stayingOf(json)) : "Removed.",
        renderHooksLeft(json),
        json.agent_files.length > 0 && "If your team shares the agents' files, commit the changes to them.",
      );
    return new Outcome(json, text);
  },
});

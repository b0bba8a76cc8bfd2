import { findDriftFrom } from "@fieldwork/workspace/drift/drift";
import { argument, choice, flag, Outcome, operation, option, type Person } from "../../operation.ts";
import { renderDrift } from "../../render/index.ts";
import { readingHistory } from "./history-progress.ts";

/** JSON that printing leaves as it is, whatever characters the lines in it have. */
const inAscii = (value: object): string =>
  JSON.stringify(value).replace(
    /[^ -~]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export default operation({
  example: "drift --fix",
  details:
    "--fix starts from HEAD. It only prints findings that depend on uncommitted changes; use --apply for those. If no finding has a fix, it makes no run, and `run` is null in the JSON. --apply leaves your other edits as they are, staged or not. A merged branch counts as one commit, so a finding may name the merge. Paths that git ignores count as present. With --meaning, --staged and --range report only conflicts in which the change wrote one of the passages.",
  input: {
    path: argument("[path...]"),
    fix: flag("--fix", "put the fixes on a new branch, one commit each", { conflicts: ["format"] }),
    apply: flag("--apply", "make the fixes in your files, and stage those lines", { conflicts: ["fix", "format"] }),
    staged: flag("--staged", "only what the next commit would leave behind", { conflicts: ["range"] }),
    range: option("--range <a..b>", "only what these commits left behind"),
    meaning: flag("--meaning", "also find passages that cannot both hold, with the chosen model"),
    format: choice(
      "--format <format>",
      "text, a SARIF log, or annotations for GitHub Actions",
      ["text", "sarif", "github"],
      { conflicts: ["fix"] },
    ),
  },
  async run({ path, fix, apply, format, staged, range, meaning }, person: Person) {
    const span = {
      staged,
      range,
      meaning: meaning ? (await import("./meaning.ts")).readingMeaning(person) : undefined,
    };
    if (fix) return (await import("./fix.ts")).fixOnBranch(person, path, span);
    if (apply) return (await import("./apply.ts")).fixInPlace(person, path, span);
    const report = await readingHistory(person, (onProgress) =>
      findDriftFrom(person.cwd, path, { ...span, onProgress }),
    );
    const failed = report.findings.length > 0 || report.unanswered !== undefined;
    if (format === "sarif") {
      const log = (await import("../../render/drift-sarif.ts")).sarifOf(report);
      return new Outcome(log, () => inAscii(log), failed);
    }
    const render = format === "github" ? (await import("../../render/drift-github.ts")).renderForGitHub : renderDrift;
    return new Outcome(report, () => render(report, span.staged), failed);
  },
});

import { AGENTS } from "@fieldwork/agents/setup/agent-files";
import { plural } from "@fieldwork/core";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation, type Person } from "../operation.ts";
import { renderUnread } from "../render/drift.ts";
import { bold, cyan, lines, paragraphs, red, table, yellow } from "../render/terminal.ts";
import { type Standing, standingOf } from "../standing.ts";
import { readingHistory } from "./drift/history-progress.ts";

const HOOKS = {
  installed: "installed",
  missing: "not installed",
  managed: "not installed in your hook manager",
  stale: red("broken"),
};

function docsInWords({ documents, findings: { stale, conflict, question }, fixes }: Standing): string {
  const open = [
    stale > 0 && `${plural(stale, "stale line")} (${fixes} with a fix)`,
    conflict > 0 && plural(conflict, "conflict"),
    question > 0 && plural(question, "question"),
  ].filter(Boolean);
  return `${open.length > 0 ? yellow(open.join(", ")) : "nothing found"}; ${plural(documents, "document")} checked`;
}

/** The commands worth typing, the most pressing first. */
function nextSteps({ findings, fixes, runs: [run], trips, hooks, agents }: Standing): [string, string][] {
  const open = findings.stale + findings.conflict + findings.question;
  const steps: [boolean, string, string][] = [
    [trips > 0, "trips", "see what a safety check stopped, and how to go on"],
    [run !== undefined, `review ${run}`, "read what the newest run proposes"],
    [!run && findings.stale > 0, "drift", "see the stale lines"],
    [!run && fixes > 0, "drift --fix", "put the fixes on a branch; --apply edits your files instead"],
    [
      !run && open > fixes,
      "settle",
      `decide ${fixes > 0 ? "the rest" : "each finding"}; \`fieldwork ui\` does so in a browser`,
    ],
    [hooks !== "installed", "hooks install", "check every commit for docs that it makes untrue"],
    [agents.length === 0, "setup claude", "connect a coding agent; or codex, or cursor"],
  ];
  return steps.filter(([applies]) => applies).map(([, command, why]) => [cyan(`fieldwork ${command}`), why]);
}

export default operation({
  details: "`fieldwork` with no command does the same. It changes nothing, and exits with 0 whatever it finds.",
  input: {},
  run: (_, person: Person) =>
    readingHistory(person, (onProgress) => inWorkspace(person.cwd, (workspace) => standingOf(workspace, onProgress))),
  text(standing) {
    const { runs, trips, hooks, agents, unread } = standing;
    const steps = table(nextSteps(standing), "  ");
    return paragraphs(
      table([
        ["Docs", docsInWords(standing)],
        ...(runs.length > 0 ? [["Runs", yellow(`${runs.length} to review`)]] : []),
        ...(trips > 0 ? [["Trips", red(`${trips} in force`)]] : []),
        ["Hooks", HOOKS[hooks]],
        ["Agents", agents.map((agent) => AGENTS[agent].title).join(", ") || "none connected"],
      ]),
      renderUnread(unread),
      steps ? lines(bold("Next:"), steps) : "Nothing waits for you.",
      "`fieldwork --help` lists the commands.",
    );
  },
});

import type { OpName } from "@fieldwork/core";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Call } from "./canvas/call.ts";
import type { Performable } from "./operation.ts";
import type { Parameter, Shape } from "./parameters.ts";
import type { Person } from "./person.ts";
import type { ConnectedAgent } from "./tools/agent.ts";
import type { TOOLS } from "./tools/tools.ts";

type Load<Asker, Of extends Shape = Shape> = () => Promise<{ default: Performable<Asker, Of> }>;
export type LoadCommand = Load<Person, Record<string, Parameter>>;

interface AsCommand {
  /** Its words after `fieldwork`. */
  command: string;
  alias?: string;
  summary: string;
}

type Only<Offered> = Offered & Partial<Record<Exclude<"command" | "tool" | "calls" | "op", keyof Offered>, undefined>>;

/** Where an operation is offered. One whose handler needs a particular asker can be offered only to that one. */
export type TableLine =
  // Without `load`, it only gathers the commands under it.
  | Only<AsCommand & { load?: LoadCommand }>
  | Only<{ tool: string; summary?: string; load: Load<ConnectedAgent> }>
  | Only<{ calls: () => Promise<{ CALLS: Record<string, Call> }> }>
  | Only<{ op: string; load: Load<Dispatch> }>;

const request =
  (op: OpName): Load<Dispatch> =>
  async () => ({ default: (await import("./protocol/handlers.ts")).protocolOperation(op) });
const tool =
  (name: keyof typeof TOOLS): Load<ConnectedAgent> =>
  async () => ({ default: (await import("./tools/tools.ts")).TOOLS[name] });

/** Every operation, under the headings of the help and in its order. Each is loaded only when it is needed. */
// biome-ignore format: one line for each operation
export const TABLE: Record<string, TableLine[]> = {
  "Start here": [
    { command: "drift", summary: "Find what the docs say that no longer holds", load: () => import("./commands/drift/drift.ts") },
    { command: "review", summary: "Show what a run proposes (default: the last one)", load: () => import("./commands/reviews/review.ts") },
    { command: "accept", summary: "Bring a run, or one dispatch, into the current branch", load: () => import("./commands/reviews/accept.ts") },
  ],
  "Decide what was found": [
    { command: "ui", summary: "Settle findings, review runs and read the notes in a browser", load: () => import("./commands/runs/ui.ts") },
    { command: "settle", summary: "Decide a finding, as a commit of your own", load: () => import("./commands/findings/settle.ts") },
    { command: "findings", summary: "List the stale lines, conflicts and questions that wait for you", load: () => import("./commands/findings/findings.ts") },
  ],
  "Work on notes with agents": [
    { command: "init", summary: "Make this folder a workspace", load: () => import("./commands/notes/init.ts") },
    { command: "import", summary: "Copy markdown files into a field, a named set of notes", load: () => import("./commands/notes/import.ts") },
    { command: "run", summary: "Let the triad or others work on a field, on a new branch", load: () => import("./commands/runs/run.ts") },
  ],
  "Manage runs": [
    { command: "runs", summary: "List the runs, newest first", load: () => import("./commands/reviews/runs.ts") },
    { command: "reject", summary: "Turn a run or a dispatch down, for good", load: () => import("./commands/reviews/reject.ts") },
    { command: "revert", summary: "Take an accepted run or dispatch out again, with a new commit", load: () => import("./commands/reviews/revert.ts") },
    { command: "thresholds", summary: "Show how your reviews have moved each field's thresholds", load: () => import("./commands/reviews/thresholds.ts") },
    { command: "compare", summary: "Say whether two statements contradict each other", load: () => import("./commands/reviews/compare.ts") },
  ],
  "Read the field": [
    { command: "show", summary: "Show one chunk, by its id, path or name", load: () => import("./commands/notes/show.ts") },
    { command: "scope", summary: "List the chunks placed on all of these scopes", load: () => import("./commands/notes/scope.ts") },
    { command: "search", summary: "Find the passages that answer a question, or hold a name", load: () => import("./commands/notes/search.ts") },
    { command: "embed", summary: "Prepare the notes for search by meaning, which a search also starts", load: () => import("./commands/notes/embed.ts") },
    { command: "log", summary: "Show who changed a chunk, a field or a run, and why", load: () => import("./commands/notes/log.ts") },
    { command: "tensions", summary: "List the open tensions", load: () => import("./commands/notes/tensions.ts") },
    { command: "diff", summary: "Compare runs, dispatches, revisions or the working tree (.)", load: () => import("./commands/notes/diff.ts") },
  ],
  "Write to the field": [
    { command: "mount", summary: "Read a folder or a file of this repository in place, as a field", load: () => import("./commands/notes/mount.ts") },
    { command: "add", summary: "Add a note; - reads its text from stdin", load: () => import("./commands/notes/add.ts") },
    { command: "place", summary: "Place a chunk on a scope, or take it off", load: () => import("./commands/notes/place.ts") },
    { command: "mv", summary: "Move a note, folder or attachment, and mend what points to it", load: () => import("./commands/notes/mv.ts") },
    { command: "rm", summary: "Remove a chunk, with its placements", load: () => import("./commands/notes/rm.ts") },
  ],
  "Connect a coding agent": [
    { command: "setup", summary: "Give Claude Code, Codex or Cursor the notes, skills and rules", load: () => import("./commands/connecting/setup.ts") },
    { command: "prime", summary: "Print the policies, stop-lines and notes that an agent needs", load: () => import("./commands/connecting/prime.ts") },
    { command: "answer", summary: "Show the open requests of --model agent, or take their answers", load: () => import("./commands/connecting/answer.ts") },
    { command: "mcp", summary: "Serve the field over MCP on stdio; writes land on a branch", load: () => import("./commands/connecting/mcp.ts") },
    { command: "hook", summary: "Answer one event of a coding agent's hooks; setup registers this", load: () => import("./commands/connecting/hook.ts") },
  ],
  "Put more to work": [
    { command: "watch", summary: "Keep invocables (default: the triad) at work while you edit", load: () => import("./commands/runs/watch.ts") },
    { command: "exec", summary: "Run any program in a private checkout, on a new branch", load: () => import("./commands/runs/exec.ts") },
    { command: "new", summary: "Write a small invocable to start from", load: () => import("./commands/runs/new.ts") },
  ],
  "Think in the field": [
    { command: "think", summary: "Let a completion model work on a question, in typed thoughts", load: () => import("./commands/thinking/think.ts") },
    { command: "interject", summary: "Add a thought of your own to the think that is running", load: () => import("./commands/thinking/interject.ts") },
    { command: "thoughts", summary: "Show the timeline of a field's thoughts, or those of one type", load: () => import("./commands/thinking/thoughts.ts") },
    { command: "thought-types", summary: "List the types of thought, or write them out to edit them", load: () => import("./commands/thinking/thought-types.ts") },
    { command: "intersections", summary: "Count where a chunk or a field holds across the three layers", load: () => import("./commands/thinking/intersections.ts") },
  ],
  "Work by patterns": [
    { command: "match", summary: "Find the pattern that fits an instruction, if one does", load: () => import("./commands/patterns/match.ts") },
    { command: "do", summary: "Carry out the pattern that fits an instruction, on a branch", load: () => import("./commands/patterns/do.ts") },
    { command: "pattern", summary: "Import, list, create and evaluate patterns" },
    { command: "pattern list", summary: "List the patterns, each with its record", load: () => import("./commands/patterns/list.ts") },
    { command: "pattern show", summary: "Show a pattern's steps, record and uses", load: () => import("./commands/patterns/show.ts") },
    { command: "pattern import", summary: "Copy in skill folders, Cursor rules and flexiarg files, from a path or a git URL", load: () => import("./commands/patterns/import.ts") },
    { command: "pattern create", alias: "new", summary: "Search for analogues, and propose a new pattern on a branch", load: () => import("./commands/patterns/create.ts") },
    { command: "pattern duplicates", summary: "Find patterns that say nearly the same", load: () => import("./commands/patterns/duplicates.ts") },
    { command: "pattern review", summary: "Record another agent's review of a pattern's work", load: () => import("./commands/patterns/review.ts") },
    { command: "pattern evaluate", summary: "Propose what keeps succeeding as a policy, and what keeps failing for retirement", load: () => import("./commands/patterns/evaluate.ts") },
    { command: "pattern graduate", summary: "Propose patterns, or a group, as a policy, if their record bears it out", load: () => import("./commands/patterns/graduate.ts") },
    { command: "pattern retire", summary: "Propose that a pattern is no longer matched", load: () => import("./commands/patterns/retire.ts") },
  ],
  "Govern the agents": [
    { command: "policy", summary: "Show, propose, check and approve policies" },
    { command: "policy show", alias: "list", summary: "Show the policies in force, and where each came from", load: () => import("./commands/policies/show.ts") },
    { command: "policy propose", summary: "Put a policy on a branch and check it; takes a sentence, a file or -", load: () => import("./commands/policies/propose.ts") },
    { command: "policy check", summary: "Check a policy, a run, a branch, a file or a sentence against the rest", load: () => import("./commands/policies/check.ts") },
    { command: "policy approve", summary: "Approve exactly the present text of a policy, the constitution, a run or a branch", load: () => import("./commands/policies/approve.ts") },
    { command: "policy review", summary: "Compare every policy with the constitution and with every other", load: () => import("./commands/policies/review.ts") },
    { command: "policy init", summary: "Write the starting constitution and policies that are missing", load: () => import("./commands/policies/init.ts") },
    { command: "agent", summary: "Make agents, and see what they remember" },
    { command: "agent list", summary: "List the agents", load: () => import("./commands/agents/list.ts") },
    { command: "agent new", summary: "Write an agent's file", load: () => import("./commands/agents/new.ts") },
    { command: "agent memory", summary: "Show what an agent has said and heard on the record", load: () => import("./commands/agents/memory.ts") },
    { command: "agent forget", summary: "Lift a guideline that an agent remembers", load: () => import("./commands/agents/forget.ts") },
    { command: "audit", summary: "Read what agents said to each other, on the record and off", load: () => import("./commands/agents/audit.ts") },
  ],
  "Tripwires": [
    { command: "trips", summary: "List what has tripped, and the confidence that is left", load: () => import("./commands/tripwires/trips.ts") },
    { command: "trips show", summary: "Print a trip's report, its history and the ways out", load: () => import("./commands/tripwires/trips-show.ts") },
    { command: "trips discharge", summary: "Close a trip, if its wire agrees that the fault is gone", load: () => import("./commands/tripwires/trips-discharge.ts") },
    { command: "trips overrule", summary: "Rule that the invariant was wrong", load: () => import("./commands/tripwires/trips-overrule.ts") },
    { command: "trips answer", summary: "Answer the investigation of a parked dispatch", load: () => import("./commands/tripwires/trips-answer.ts") },
    { command: "trips resume", summary: "Go on with a parked dispatch, once it is answered and discharged", load: () => import("./commands/tripwires/trips-resume.ts") },
    { command: "trips cancel", summary: "End a parked dispatch for good; its branch stays", load: () => import("./commands/tripwires/trips-cancel.ts") },
    { command: "trips dismiss", summary: "Clear a trip's notice, which restores nothing", load: () => import("./commands/tripwires/trips-dismiss.ts") },
    { command: "restore", summary: "Undo what changed in your checkout while a run was unconfined", load: () => import("./commands/tripwires/restore.ts") },
    { command: "wires", summary: "List the wires, their coverage and their blind spots", load: () => import("./commands/tripwires/wires.ts") },
    { command: "wires calibrate", summary: "Run every wire on its cases, and arm your own that pass", load: () => import("./commands/tripwires/wires-calibrate.ts") },
    { command: "wires drill", summary: "Induce a trip, which tests detection and counts for nothing", load: () => import("./commands/tripwires/wires-drill.ts") },
    { command: "wires replay", summary: "Look for a loop in {action, observation} lines; - reads stdin", load: () => import("./commands/tripwires/wires-replay.ts") },
    { command: "wires incident", summary: "Record a fault that no wire reported", load: () => import("./commands/tripwires/wires-incident.ts") },
  ],
  "Check and share": [
    { command: "check", summary: "Validate the files, their placements and their specs", load: () => import("./commands/checks/check.ts") },
    { command: "hooks", summary: "Run the check on every commit, merge and push, and show what a commit makes untrue" },
    { command: "hooks install", summary: "Add the git hooks, beside any that are there", load: () => import("./commands/checks/hooks-install.ts") },
    { command: "hooks uninstall", summary: "Remove the git hooks, and put back what was there", load: () => import("./commands/checks/hooks-uninstall.ts") },
    { command: "hooks run", summary: "Check every workspace for pre-commit, pre-merge-commit or pre-push", load: () => import("./commands/checks/hooks-run.ts") },
    { command: "pr", summary: "Push a run or a dispatch, and open a pull request for it", load: () => import("./commands/sharing/pr.ts") },
    { command: "sync", summary: "Exchange runs and the ledger with a remote", load: () => import("./commands/sharing/sync.ts") },
    { command: "prune", summary: "Remove the branches of finished runs, and keep their commits", load: () => import("./commands/sharing/prune.ts") },
    { command: "doctor", summary: "Diagnose this clone, and preview the repairs", load: () => import("./commands/sharing/doctor.ts") },
    { command: "uninstall", summary: "Remove Fieldwork's hooks, settings, refs and caches; keep the notes", load: () => import("./commands/sharing/uninstall.ts") },
  ],
  "Work on many machines": [
    { command: "worker", summary: "Work on queued runs until stopped", load: () => import("./commands/runs/worker.ts") },
    { command: "collect", summary: "Fetch a queued run, wait for it, or cancel it", load: () => import("./commands/runs/collect.ts") },
  ],
  "For a connected agent alone": [
    { tool: "search", load: tool("search") },
    { tool: "scope", load: tool("scope") },
    { tool: "add", load: tool("add") },
    { tool: "place", load: tool("place") },
    { tool: "match", load: tool("match") },
    { tool: "propose", load: tool("propose") },
    { tool: "message", load: tool("message") },
    { tool: "drift", load: () => import("./tools/drift.ts") },
    { tool: "answer", load: () => import("./tools/answer.ts") },
    { tool: "trips", load: tool("trips") },
  ],
  "For a dispatch alone, through the protocol": [
    { op: "scope", load: request("scope") },
    { op: "search", load: request("search") },
    { op: "apply", load: request("apply") },
    { op: "drift", load: request("drift") },
    { op: "edit", load: request("edit") },
    { op: "locate", load: request("locate") },
    { op: "dispatch", load: request("dispatch") },
    { op: "await", load: request("await") },
    { op: "cancel", load: request("cancel") },
    { op: "embed", load: request("embed") },
    { op: "judge", load: request("judge") },
    { op: "complete", load: request("complete") },
    { op: "threshold", load: request("threshold") },
    { op: "wait", load: request("wait") },
    { op: "progress", load: request("progress") },
    { op: "cache", load: request("cache") },
    { op: "match", load: request("match") },
    { op: "use", load: request("use") },
    { op: "policies", load: request("policies") },
    { op: "vet", load: request("vet") },
    { op: "propose", load: request("propose") },
    { op: "refuse", load: request("refuse") },
    { op: "ask", load: request("ask") },
    { op: "escalate", load: request("escalate") },
    { op: "send", load: request("send") },
    { op: "receive", load: request("receive") },
    { op: "recall", load: request("recall") },
    { op: "conclude", load: request("conclude") },
  ],
  "For the canvas alone": [
    { calls: () => import("./canvas/findings.ts") },
    { calls: () => import("./canvas/review.ts") },
    { calls: () => import("./canvas/compare.ts") },
    { calls: () => import("./canvas/field.ts") },
    { calls: () => import("./canvas/live.ts") },
    { calls: () => import("./canvas/health.ts") },
  ],
};

export const LINES = Object.values(TABLE).flat();

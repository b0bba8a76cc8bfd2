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

// Tools and requests never take a plain `Caller`, which reads all that the person can.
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
  "Keep the docs true": [
    { command: "drift", summary: "Find the lines of your docs that are no longer true", load: () => import("./commands/drift/drift.ts") },
    { command: "settle", summary: "Go through the findings, and decide each one", load: () => import("./commands/findings/settle.ts") },
    { command: "ui", summary: "Do the same in a browser, and read runs and notes there", load: () => import("./commands/runs/ui.ts") },
    { command: "search", summary: "Find the passage that answers a question", load: () => import("./commands/notes/search.ts") },
    { command: "hooks", summary: "Check every commit for docs that it makes untrue" },
    { command: "hooks install", summary: "Add the git hooks, beside any that are there", load: () => import("./commands/checks/hooks-install.ts") },
    { command: "hooks uninstall", summary: "Remove the git hooks, and put back what was there", load: () => import("./commands/checks/hooks-uninstall.ts") },
    { command: "hooks run", summary: "Run the check of one git hook; the installed hooks call this", load: () => import("./commands/checks/hooks-run.ts") },
  ],
  "Review a run (a branch of proposed changes)": [
    { command: "review", summary: "Show what a run proposes", load: () => import("./commands/reviews/review.ts") },
    { command: "accept", summary: "Merge a run into the current branch", load: () => import("./commands/reviews/accept.ts") },
    { command: "reject", summary: "Turn a run down, so that it is not proposed again", load: () => import("./commands/reviews/reject.ts") },
    { command: "pr", summary: "Push a run, and open a pull request for it", load: () => import("./commands/sharing/pr.ts") },
  ],
  "Work with agents": [
    { command: "setup", summary: "Connect Claude Code, Codex or Cursor", load: () => import("./commands/connecting/setup.ts") },
    { command: "init", summary: "Start shared notes, skills and rules in this repository", load: () => import("./commands/notes/init.ts") },
    { command: "run", summary: "Check notes for conflicts and gaps, or run your own program", load: () => import("./commands/runs/run.ts") },
  ],
  "See how things stand": [
    { command: "status", summary: "Say how this repository stands, and what to do next", load: () => import("./commands/status.ts") },
    { command: "findings", summary: "List the stale lines, conflicts and questions that wait for you", load: () => import("./commands/findings/findings.ts") },
    { command: "runs", summary: "List the runs, newest first", load: () => import("./commands/reviews/runs.ts") },
    { command: "tensions", summary: "List the conflicts that accepted runs have marked", load: () => import("./commands/notes/tensions.ts") },
    { command: "diff", summary: "Compare the notes of two runs or revisions; . is the working tree", load: () => import("./commands/notes/diff.ts") },
    { command: "log", summary: "Show who changed a note, a field or a run, and why", load: () => import("./commands/notes/log.ts") },
    { command: "doctor", summary: "Look for faults in this clone, and offer repairs", load: () => import("./commands/sharing/doctor.ts") },
  ],
  "Read and write notes": [
    { command: "show", summary: "Show one note, by its id, path or name", load: () => import("./commands/notes/show.ts") },
    { command: "scope", summary: "List the notes that are in all of these fields or folders", load: () => import("./commands/notes/scope.ts") },
    { command: "add", summary: "Add a note; - reads its text from stdin", load: () => import("./commands/notes/add.ts") },
    { command: "import", summary: "Copy markdown files into a field, a named set of notes", load: () => import("./commands/notes/import.ts") },
    { command: "mount", summary: "Use a folder or a file of this repository as a field, in place", load: () => import("./commands/notes/mount.ts") },
    { command: "place", summary: "Link a note to another or put it in a folder, or undo that", load: () => import("./commands/notes/place.ts") },
    { command: "mv", summary: "Move a note, folder or attachment, and mend the links to it", load: () => import("./commands/notes/mv.ts") },
    { command: "rm", summary: "Remove a note, and the links that are stored for it", load: () => import("./commands/notes/rm.ts") },
    { command: "check", summary: "Check the notes for errors and dead links", load: () => import("./commands/checks/check.ts") },
    { command: "compare", summary: "Say whether two statements contradict each other", load: () => import("./commands/reviews/compare.ts") },
    { command: "embed", summary: "Prepare the notes for search by meaning, ahead of time", load: () => import("./commands/notes/embed.ts") },
  ],
  "Run programs": [
    { command: "watch", summary: "Look for conflicts while you edit", load: () => import("./commands/runs/watch.ts") },
    { command: "exec", summary: "Run any program in a private checkout, on a new branch", load: () => import("./commands/runs/exec.ts") },
    { command: "new", summary: "Write a small program of your own to start from", load: () => import("./commands/runs/new.ts") },
    { command: "revert", summary: "Take an accepted run out again, with a new commit", load: () => import("./commands/reviews/revert.ts") },
    { command: "thresholds", summary: "Show how your reviews have changed what gets proposed", load: () => import("./commands/reviews/thresholds.ts") },
    { command: "worker", summary: "Work on queued runs until stopped", load: () => import("./commands/runs/worker.ts") },
    { command: "collect", summary: "Fetch a queued run, wait for it, or cancel it", load: () => import("./commands/runs/collect.ts") },
  ],
  "Use skills": [
    { command: "match", summary: "Find the pattern (skill) that fits an instruction, if one does", load: () => import("./commands/patterns/match.ts") },
    { command: "do", summary: "Carry out the pattern that fits an instruction, on a branch", load: () => import("./commands/patterns/do.ts") },
    { command: "pattern", summary: "Import, list, create and evaluate patterns" },
    { command: "pattern list", summary: "List the patterns, and how well each has worked", load: () => import("./commands/patterns/list.ts") },
    { command: "pattern show", summary: "Show a pattern's steps, and how well it has worked", load: () => import("./commands/patterns/show.ts") },
    { command: "pattern import", summary: "Copy in skill folders, Cursor rules and flexiarg files, from a path or a git URL", load: () => import("./commands/patterns/import.ts") },
    { command: "pattern create", alias: "new", summary: "Have a model write a new pattern, on a branch", load: () => import("./commands/patterns/create.ts") },
    { command: "pattern duplicates", summary: "Find patterns that say nearly the same", load: () => import("./commands/patterns/duplicates.ts") },
    { command: "pattern review", summary: "Record another agent's review of a pattern's work", load: () => import("./commands/patterns/review.ts") },
    { command: "pattern evaluate", summary: "Propose patterns that keep working as policies, and failing ones for retirement", load: () => import("./commands/patterns/evaluate.ts") },
    { command: "pattern graduate", summary: "Propose a pattern or a group as a policy, if it has worked often enough", load: () => import("./commands/patterns/graduate.ts") },
    { command: "pattern retire", summary: "Propose that a pattern is no longer matched", load: () => import("./commands/patterns/retire.ts") },
  ],
  "Set rules for agents": [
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
    { command: "agent memory", summary: "Show the guidelines and messages that an agent remembers", load: () => import("./commands/agents/memory.ts") },
    { command: "agent forget", summary: "Make an agent forget a guideline", load: () => import("./commands/agents/forget.ts") },
    { command: "audit", summary: "Read what agents said to each other, on the record and off", load: () => import("./commands/agents/audit.ts") },
  ],
  "Stop a runaway": [
    { command: "trips", summary: "List the trips: the times that a safety check has fired", load: () => import("./commands/tripwires/trips.ts") },
    { command: "trips show", summary: "Say what tripped, what that blocks and how to close it", load: () => import("./commands/tripwires/trips-show.ts") },
    { command: "trips discharge", summary: "Close a trip, if its check agrees that the fault is gone", load: () => import("./commands/tripwires/trips-discharge.ts") },
    { command: "trips overrule", summary: "Close a trip as a false alarm", load: () => import("./commands/tripwires/trips-overrule.ts") },
    { command: "trips answer", summary: "Answer the questions about a program that a trip paused", load: () => import("./commands/tripwires/trips-answer.ts") },
    { command: "trips resume", summary: "Let a paused program go on, once its trip is answered and closed", load: () => import("./commands/tripwires/trips-resume.ts") },
    { command: "trips cancel", summary: "End a paused program for good; its branch stays", load: () => import("./commands/tripwires/trips-cancel.ts") },
    { command: "trips dismiss", summary: "Hide a trip's notice; the trip stays in force", load: () => import("./commands/tripwires/trips-dismiss.ts") },
    { command: "wires", summary: "List the wires (safety checks), and what they cannot see", load: () => import("./commands/tripwires/wires.ts") },
    { command: "wires calibrate", summary: "Test every wire, and switch on those of your own that pass", load: () => import("./commands/tripwires/wires-calibrate.ts") },
    { command: "wires drill", summary: "Set a wire off on purpose, as a test", load: () => import("./commands/tripwires/wires-drill.ts") },
    { command: "wires replay", summary: "Look for a loop in {action, observation} lines; - reads stdin", load: () => import("./commands/tripwires/wires-replay.ts") },
    { command: "wires incident", summary: "Record a fault that no wire reported", load: () => import("./commands/tripwires/wires-incident.ts") },
    { command: "restore", summary: "Undo what a program changed in your checkout", load: () => import("./commands/tripwires/restore.ts") },
  ],
  "Think through a question": [
    { command: "think", summary: "Let a model work on a question, step by step", load: () => import("./commands/thinking/think.ts") },
    { command: "interject", summary: "Add a thought of your own while `think` runs", load: () => import("./commands/thinking/interject.ts") },
    { command: "thoughts", summary: "Show a field's thoughts in order", load: () => import("./commands/thinking/thoughts.ts") },
    { command: "thought-types", summary: "List the types of thought, or write them out to edit them", load: () => import("./commands/thinking/thought-types.ts") },
    { command: "intersections", summary: "Count how notes are linked across values, knowledge and work", load: () => import("./commands/thinking/intersections.ts") },
  ],
  "Look after this clone": [
    { command: "sync", summary: "Exchange runs and their records with a remote", load: () => import("./commands/sharing/sync.ts") },
    { command: "prune", summary: "Remove the branches of finished runs, and keep their commits", load: () => import("./commands/sharing/prune.ts") },
    { command: "completion", summary: "Print the script that makes Tab complete these commands", load: () => import("./commands/completion.ts") },
    { command: "uninstall", summary: "Remove Fieldwork's hooks, settings, refs and caches; keep the notes", load: () => import("./commands/sharing/uninstall.ts") },
  ],
  "Called by a coding agent": [
    { command: "prime", summary: "Print the rules and notes that an agent needs for a task", load: () => import("./commands/connecting/prime.ts") },
    { command: "answer", summary: "Show the requests of --model agent, or take their answers", load: () => import("./commands/connecting/answer.ts") },
    { command: "mcp", summary: "Serve the notes over MCP on stdio; writes land on a branch", load: () => import("./commands/connecting/mcp.ts") },
    { command: "hook", summary: "Answer one event of a coding agent's hooks", load: () => import("./commands/connecting/hook.ts") },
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

/** The headings that `fieldwork --help` shows. The others need `--all`. */
export const EVERYDAY = Object.keys(TABLE).slice(0, 3);

export const LINES = Object.values(TABLE).flat();

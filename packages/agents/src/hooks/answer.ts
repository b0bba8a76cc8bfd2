import { existsSync } from "node:fs";
import { join } from "node:path";
import { asFieldworkError, CONFIG_FILE, LIMITS } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { GuardFiles } from "@fieldwork/policy/rulebook/guard-files";
import { AgentSession } from "@fieldwork/safety/inspection/agent-session";
import { isFailure } from "@fieldwork/tripwires/loops";
import type { Launcher } from "@fieldwork/workspace/hooks/script";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { AgentName } from "../setup/agent-files.ts";
import { realPathOf } from "../setup/paths.ts";
import { Checkouts, hasWorkspace, pathFrom } from "./checkouts.ts";
import { CommandMonitor } from "./command-monitor.ts";
import {
  commandLineOf,
  filesRead,
  filesWritten,
  type HookEvent,
  isOpaque,
  isRecord,
  LEFT_STALE,
  readEvent,
  sessionOf,
} from "./event.ts";
import { type OwnEdit, OwnEdits } from "./own-edits.ts";
import { personsPart } from "./persons-commands.ts";

/**
 * `context` is for the model, and `notice` for the person. `deny` refuses one call, and `ask` puts it to the person.
 * `stop` ends the agent's turn, and `goOn` keeps it from ending.
 */
export interface HookAnswer {
  event: string;
  context?: string;
  notice?: string;
  deny?: string;
  ask?: string;
  stop?: string;
  goOn?: string;
}

/** Keys of a tool's input or result that vary between otherwise identical calls. */
const INCIDENTAL = /^(?:description|justification|timeout|duration(?:_?ms|Seconds)?|totalDurationMs)$/i;
const HEADER = /^(?:Chunk ID|Wall time): .*$/gm;
/**
 * Durations, times and process ids, which are removed so that repeated failures compare equal. A successful result
 * keeps them, since they may be its content.
 */
const CIRCUMSTANCES =
  /\b\d+(?:\.\d+)? ?(?:ms|s|seconds)\b|(?<=duration_ms:? )[\d.]+|(?<![\d:])\d\d([:_])\d\d\1\d\d(?:[.,_]\d+)?|(?<=\(node:|\bpid[ :=])\d+|(?<= at )0x[\da-f]+/gi;

/** A JSON value as plain text, in which the loop wire can recognise a sleep, a status or a verdict. */
function plain(value: unknown, levels: number = LIMITS.nesting): string {
  if (levels < 0) return "";
  if (!isRecord(value)) return value === undefined || value === null || value === false ? "" : String(value);
  const kept = Object.entries(value).filter(([key]) => !INCIDENTAL.test(key));
  return kept
    .map(([, each]) => plain(each, levels - 1))
    .filter(Boolean)
    .join("; ");
}

const opened = async <T>({ root }: Repository, work: (workspace: Workspace) => Promise<T>): Promise<T> =>
  (await import("@fieldwork/workspace/workspace")).inWorkspace(root, work);

/** Where a hook was started. `project` is where its agent was, and `workspace` the path from the top of the repository. */
export interface HookOrigin {
  cwd: string;
  project?: string;
  workspace?: string;
  launcher: Launcher;
}

/** Answers one event of a coding agent's hooks. It calls no model, so it can never start that agent again. */
export async function answerHook(place: HookOrigin, agent: AgentName, input: string): Promise<HookAnswer> {
  const event = readEvent(input);
  const name = event.hook_event_name;
  // Cursor runs Claude Code's hooks beside its own, and each step must count once.
  if (agent === "claude" && event.cursor_version) {
    const { isHookedInCursor } = await import("./safeguards.ts");
    if (isHookedInCursor(place.project ?? place.cwd, name, place.workspace)) return { event: name };
  }
  const folders = [place.project, place.cwd, event.cwd].flatMap((folder) => folder || []);
  let checkouts: Checkouts;
  try {
    checkouts = await Checkouts.around(folders, place.workspace);
  } catch (error) {
    // An agent carries on after a failed hook, so a write must be denied explicitly if git cannot read the repository.
    const isOurs = folders.some((folder) => existsSync(join(folder, place.workspace ?? "", CONFIG_FILE)));
    if (!isOurs || name.toLowerCase() !== "pretooluse" || filesWritten(event, place.cwd).length === 0) throw error;
    return { event: name, deny: told(error) };
  }
  const { home } = checkouts;
  const cwd = event.cwd || home.top;
  const [governing] = await checkouts.governing((await checkouts.holding(cwd)) ?? home);
  const wasGuarded = (["turns", "held"] as const).some((kind) => new GuardFiles(home, kind).names().length > 0);
  // The branch that is checked out may have no workspace.
  if (!governing && !wasGuarded) return { event: name };
  const session = new AgentSession(home, sessionOf(event), event.agent_id ?? "");
  const edits = new OwnEdits(home, sessionOf(event));
  const sentry = new CommandMonitor(checkouts, agent, event, cwd, edits);
  switch (name.toLowerCase()) {
    case "sessionstart": {
      await sentry.follow("start");
      if (!governing) return { event: name };
      const [{ prime }, { relinkSkills }] = await Promise.all([
        import("../briefing/prime.ts"),
        import("../setup/skills.ts"),
      ]);
      if (hasWorkspace(home)) relinkSkills(home, agent);
      const briefing = opened(governing, async (workspace) => (await prime(workspace, { as: agent })).text);
      return { event: name, context: await briefing.catch(told) };
    }
    case "userpromptsubmit":
    case "beforesubmitprompt":
      if (event.prompt?.startsWith(LEFT_STALE)) return { event: name };
      session.reset();
      edits.beginTurn();
      await sentry.follow("start");
      return { event: name };
    case "stop": {
      // Inside a run, a change of a file that was not granted would fail the dispatch.
      const isQuiet = event.stop_hook_active === true || session.stopped || process.env.FIELDWORK_DISPATCH;
      const tell = async (own: OwnEdit[]): Promise<string | undefined> =>
        isQuiet ? undefined : (await import("./left-stale.ts")).leftStale(checkouts, agent, own, realPathOf(cwd));
      const ending: Partial<HookAnswer> =
        (event.status ?? "completed") === "completed"
          ? await edits.endTurn(tell).then(
              (goOn) => ({ goOn }),
              (error) => ({ notice: `${told(error)} So the docs were not checked.` }),
            )
          : {};
      await sentry.follow(ending.goOn ? "step" : "end");
      return { ...ending, event: name };
    }
    case "sessionend":
      await sentry.follow("end");
      return { event: name };
    case "pretooluse": {
      const { stopped } = session;
      if (stopped) return { event: name, deny: stopped, stop: stopped };
      const part = personsPart(commandLineOf(event), agent);
      if (part === "ruling") return { event: name, deny: `Fieldwork: only a person does that. ${LEAVE_IT}` };
      const files = filesWritten(event, cwd);
      try {
        const rules = await sentry.follow("step");
        // A command that the person allows counts as theirs, so its effects are not checked.
        if (part) return toPerson(name, agent, "this command is a person's decision.");
        const doubt =
          files.length > 0 && (await (await import("./check-writes.ts")).vetWrites(checkouts, agent, files, rules));
        for (const file of files.map((each) => realPathOf(each))) {
          const checkout = await checkouts.holding(file);
          if (checkout) edits.beforeWriting(checkout.top, pathFrom(checkout.top, file));
        }
        if (doubt) return toPerson(name, agent, doubt);
        // Most workspaces have no rule about reading, and a read there costs nothing more.
        const limitsReading = [...rules.own, ...rules.held].some(({ policy }) => policy.rules.read);
        const read = limitsReading ? filesRead(event, cwd) : [];
        const [hidden] =
          read.length > 0
            ? (await (await import("./check-reads.ts")).refusalsToRead(checkouts, agent, read)).values()
            : [];
        if (hidden) return { event: name, deny: told(hidden) };
        if (isOpaque(event)) await sentry.before();
        return { event: name };
      } catch (error) {
        // If the policies cannot be read, a write is denied. A command is allowed, since it may be the repair.
        return { event: name, [files.length > 0 || part ? "deny" : "context"]: told(error) };
      }
    }
    case "posttooluse":
    case "posttoolusefailure": {
      const notice = isOpaque(event) ? await sentry.after(place.launcher).catch(told) : undefined;
      edits.add([]);
      const { context, stop } = governing ? await watchForLoop(governing, session, agent, event) : {};
      return { event: name, context: [notice, context].filter(Boolean).join("\n") || undefined, notice, stop };
    }
    default:
      return { event: name };
  }
}

async function watchForLoop(
  repository: Repository,
  session: AgentSession,
  agent: AgentName,
  { tool_name, tool_input, tool_response, tool_output, error, error_message }: HookEvent,
): Promise<Pick<HookAnswer, "context" | "stop">> {
  const failure = plain(error ?? error_message);
  const said = (failure ? `failed: ${failure}` : plain(tool_response ?? tool_output)).replace(HEADER, "");
  const step = { action: `${tool_name}; ${plain(tool_input)}`, observation: said };
  const loop = session.record(isFailure(step) ? { ...step, observation: said.replace(CIRCUMSTANCES, "") } : step);
  if (!loop) return {};
  const nudge = `Fieldwork: you seem to be in a loop. ${loop.message} Try something else, or tell the user what stands in the way. If you are waiting for something, sleep between looks.`;
  if (!loop.persists) return { context: nudge };
  const { reportLoop } = await import("./report-loop.ts");
  const { trip, stops } = await opened(repository, (workspace) => reportLoop(workspace, agent, loop.steps));
  if (!stops) return { context: nudge };
  const stop = `Fieldwork stopped this turn: the agent went on looping after a warning. ${loop.message} No tool runs until the user's next message. See \`fieldwork trips show ${trip?.id}\`.`;
  session.stop(stop);
  return { context: stop, stop };
}

const LEAVE_IT = "Ask the user to do it themselves.";

/** Only Claude Code reliably asks its user, and refuses when nobody is there. The other agents get a denial. */
const toPerson = (event: string, agent: AgentName, why: string): HookAnswer =>
  agent === "claude" ? { event, ask: `Fieldwork: ${why}` } : { event, deny: `Fieldwork: ${why} ${LEAVE_IT}` };

function told(error: unknown): string {
  const { message, context } = asFieldworkError(error);
  return `Fieldwork: ${message}${context.hint ? ` ${context.hint}` : ""}`;
}

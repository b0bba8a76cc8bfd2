import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { filesOf, GuardFiles, heldNotices } from "@fieldwork/policy/rulebook/guard-files";
import type { Launcher } from "@fieldwork/workspace/hooks/script";
import { CLAUDE_LOCAL, mainTop } from "../setup/agent-files.ts";
import { realPathOf } from "../setup/paths.ts";
import { type Checkouts, distinct } from "./checkouts.ts";
import type { CheckoutSnapshot, CommandStart } from "./command-effects.ts";
import { commandLineOf, type HookEvent, pathsMentioned, sessionOf } from "./event.ts";
import { followTurn, type RuleChanges, type TurnEvent } from "./follow-rules.ts";
import type { OwnEdits } from "./own-edits.ts";
import { callsFieldwork } from "./persons-commands.ts";

const MOST_TOLD = 5;

/** Judges one event of a connected agent by what has changed, whatever its command line says. */
export class CommandMonitor {
  readonly #turn: string;
  readonly #call: string;

  constructor(
    private readonly checkouts: Checkouts,
    private readonly agent: string,
    private readonly event: HookEvent,
    private readonly cwd: string,
    private readonly edits: OwnEdits,
  ) {
    this.#turn = GuardFiles.nameOf([sessionOf(event), event.agent_id ?? ""]);
    this.#call = GuardFiles.nameOf([this.#turn, event.tool_use_id ?? commandLineOf(event)]);
  }

  /** Compares the rules with the last event's, in every checkout that the agent is or has been in. */
  async follow(moment: TurnEvent, more: readonly Repository[] = []): Promise<RuleChanges> {
    const { home } = this.checkouts;
    const roots = Object.keys(new GuardFiles(home, "turns").read(this.#turn)?.stamps ?? {});
    const others = [...(await this.#holding([this.cwd, ...roots])), ...(await this.checkouts.governing(home))];
    return followTurn(
      [home, ...distinct([home, ...others, ...more]).slice(1)],
      this.#turn,
      sessionOf(this.event),
      moment,
    );
  }

  /** Records the checkouts before a command. Another worktree is included only if the command names it, since others work there. */
  async before(): Promise<void> {
    const { home } = this.checkouts;
    const reached = await this.#holding([this.cwd, ...pathsMentioned(this.event, this.cwd, home.top)]);
    const at = Date.now();
    const { keepDrafts, snapshotOf } = await import("./command-effects.ts");
    const looking = Promise.all((reached.length > 0 ? reached : [home]).map(snapshotOf));
    const [looks] = await Promise.all([looking, this.follow("call", reached)]);
    new GuardFiles(home, "calls").write(this.#call, { at, cwd: this.cwd, looks });
    for (const look of looks) keepDrafts(look, this.edits);
  }

  /** What the agent and its person must be told of the command that has just ended. */
  async after(launcher: Launcher): Promise<string | undefined> {
    const { home } = this.checkouts;
    const [calls, turns] = [new GuardFiles<"calls", CommandStart>(home, "calls"), new GuardFiles(home, "turns")];
    const call = calls.read(this.#call);
    calls.remove(this.#call);
    // `git clean -x` takes the local hooks with the other ignored files.
    const local = join(mainTop(home), CLAUDE_LOCAL);
    const hadHooks = call?.looks.some(({ safeguards }) =>
      safeguards.some(([file, part]) => file === local && part !== "on"),
    );
    if (hadHooks && !existsSync(local)) (await import("../setup/setup.ts")).renewLocalHooks(home, launcher);
    const { lost, released } = await this.follow("return");
    const turn = turns.read(this.#turn);
    const actor = { agent: this.agent, callsUs: callsFieldwork(commandLineOf(this.event)), owed: { ...turn?.owed } };
    const found = filesOf(released).map((file) => `A change of ${file} was approved, which only a person does.`);
    for (const look of call ? await this.#looksOf(call) : []) {
      const checkout = await this.checkouts.holding(look.top);
      // A worktree that has been removed is gone as a whole.
      if (checkout?.top !== look.top) continue;
      const { editsIn, effectsSince } = await import("./command-effects.ts");
      const effects = await effectsSince(checkout, look);
      if (!effects) continue;
      const byGit = await (await import("./git-effects.ts")).gitEffectsIn(checkout.within(""), effects);
      this.edits.add(editsIn(effects, byGit.brought, this.edits));
      found.push(
        ...(await (await import("./breaches.ts")).breachesIn(this.checkouts, checkout, effects, byGit, actor)),
      );
    }
    if (turn && digest(turn.owed, 16) !== digest(actor.owed, 16))
      turns.write(this.#turn, { ...turn, owed: actor.owed });
    const held = heldNotices([...lost, ...released]);
    const told = [...(found.length > 0 ? [await this.#report(found)] : []), ...held.slice(0, MOST_TOLD)];
    return told.length > 0 ? `Fieldwork: ${told.join(" ")}` : undefined;
  }

  /** The call's recorded checkouts, plus the worktrees that the command created. */
  async #looksOf({ at, cwd, looks }: CommandStart): Promise<CheckoutSnapshot[]> {
    const reached = await this.#holding([this.cwd, ...pathsMentioned(this.event, cwd, this.checkouts.home.top)]);
    const isNew = ({ top, gitDir }: Repository): boolean =>
      looks.every((look) => look.top !== top) &&
      (statSync(join(gitDir, "commondir"), { throwIfNoEntry: false })?.mtimeMs ?? 0) > at;
    return [
      ...looks,
      ...(await Promise.all(reached.filter(isNew).map((await import("./command-effects.ts")).snapshotAsCreated))),
    ];
  }

  async #report(found: readonly string[]): Promise<string> {
    const more = found.length > MOST_TOLD ? [`There are ${found.length - MOST_TOLD} more.`] : [];
    const changes = [...found.slice(0, MOST_TOLD), ...more];
    const breach = { agent: this.agent, session: digest(sessionOf(this.event), 8), changes };
    const trip = await (await import("./breaches.ts")).reportBreach(this.checkouts.home, breach);
    return `that command made a forbidden change. ${changes.join(" ")} Undo it if it was yours and you can do so exactly, and tell the user.${trip ? ` See \`fieldwork trips show ${trip.id}\`.` : ""}`;
  }

  async #holding(paths: readonly string[]): Promise<Repository[]> {
    const existing = (path: string): string => (existsSync(path) ? path : existing(dirname(path)));
    const places = [...new Set(paths.map((path) => existing(realPathOf(path))))];
    return distinct(await Promise.all(places.map((path) => this.checkouts.holding(path))));
  }
}

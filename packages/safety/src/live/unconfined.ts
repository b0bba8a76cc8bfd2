import { fstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { CONFIG_FILE, LIMITS, messageOf, oneLine } from "@fieldwork/core";
import { textIn } from "@fieldwork/git";
import { Backup } from "@fieldwork/git/backup/backup";
import { readCheckoutState, type StateChange, verbOf } from "@fieldwork/git/backup/checkout-state";
import { isApprovalRecord } from "@fieldwork/governance/policy/approval";
import { guardRules } from "@fieldwork/policy/enforcement/lost-rules";
import { termsFor } from "@fieldwork/policy/enforcement/member-terms";
import { pathRule } from "@fieldwork/policy/enforcement/path-rules";
import { isRulePath } from "@fieldwork/policy/rulebook/rule-path";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import { cloneId } from "../trips/ledger.ts";
import { harmsAmong } from "./harms.ts";

const NAMED = 20;

type CheckoutEvidence = EvidencePart<"checkout">;

/**
 * Watches the person's checkout while a run's programs can write to it. No system says who changed a file, so every change
 * is told and can be undone, and the wire weighs what was lost and whether a program knew the way here.
 */
export class UnconfinedWatch {
  readonly #holdLostRules: () => Promise<void>;
  /** The ways to write the checkout's path. macOS has `/tmp` for `/private/tmp`. */
  readonly #addresses: string[];
  #wasAddressed = false;

  private constructor(
    private readonly run: LiveRun,
    private readonly backup: Backup,
  ) {
    const { top } = run.repository;
    this.#holdLostRules = guardRules(run);
    const homes = top.startsWith(homedir()) ? ["~", "$HOME", "{HOME}"] : [];
    this.#addresses = [top.replace(/^\/private\//, "/"), ...homes.map((home) => home + top.slice(homedir().length))];
  }

  static async begin(run: LiveRun): Promise<UnconfinedWatch> {
    const notes = run.start.layout.roots.filter((root) => !root.startsWith("."));
    return new UnconfinedWatch(run, await Backup.take(run.repository, run.record.run, notes));
  }

  /** Is given whatever a program prints. */
  heard(text: string): void {
    this.#wasAddressed ||= this.#namesCheckout(text);
  }

  #namesCheckout(text: string): boolean {
    return this.#addresses.some((address) => text.includes(address));
  }

  /** Call it once every program has ended. Returns what the wire should weigh, if anything. */
  async end(): Promise<CheckoutEvidence | undefined> {
    try {
      const evidence = await this.#examine();
      await this.#holdLostRules();
      return evidence;
    } catch (error) {
      this.run.notices.push(
        `Your checkout could not be examined after the run: ${messageOf(error)} Copies of its git settings and uncommitted files are in ${this.backup.folder}.`,
      );
      return this.#evidence(1, ["git can no longer read it"]);
    }
  }

  async #examine(): Promise<CheckoutEvidence | undefined> {
    const { repository, record, notices, start } = this.run;
    const backup = this.backup;
    const now = await readCheckoutState(repository, backup.before.deep);
    const elsewhere = await this.#otherWorktrees();
    const isRule = this.#ruleTest();
    const ignored = new Set(now.ignored);
    const changes = (await backup.changes(now)).filter((change) => {
      const { kind, name, before } = change;
      if (kind === "ref") return !elsewhere.has(name);
      // Builds, tests and servers make ignored files and write logs all day.
      const isProduct = ignored.has(name) && (before === undefined || name.endsWith(".log")) && !isRule(name);
      return kind !== "file" || !(isProduct || isOurOutput(resolve(repository.top, name)));
    });
    await backup.close(changes);
    // Under `watch` the person edits notes on purpose, for hours.
    const isFollowed = ({ kind, name }: StateChange): boolean =>
      record.watch === true &&
      kind === "file" &&
      !isRule(name) &&
      start.layout.slotOf(repository.fromGit(name)) !== undefined;
    const unfollowed = changes.filter((change) => !isFollowed(change));
    const harms = await harmsAmong(backup, now, unfollowed, isRule);
    const isWorthTelling = record.watch ? harms.size > 0 || changes.some(({ after }) => !after) : changes.length > 0;
    if (!isWorthTelling) return undefined;
    const listed = [...new Set([...harms.keys(), ...changes])].map(
      (change) => `  ${verbOf(change)}: ${oneLine(change.name, 300)}`,
    );
    notices.push(
      [
        `Your checkout changed while ${[...new Set(this.#programs.map(({ invocable }) => invocable.name))].join(" and ")} ran unconfined:`,
        ...listed.slice(0, NAMED),
        ...(listed.length > NAMED ? [`  and ${listed.length - NAMED} more`] : []),
        `If that was not you, \`fieldwork restore ${record.run}\` undoes it. Add names to undo only those.`,
      ].join("\n"),
    );
    return this.#evidence(changes.length, [...new Set(harms.values())]);
  }

  get #programs(): Dispatch[] {
    return this.run.dispatches.filter(({ record }) => record.confined === false);
  }

  #evidence(changes: number, harms: string[]): CheckoutEvidence | undefined {
    const { repository, record } = this.run;
    const programs = this.#programs;
    if (programs.length === 0) return undefined;
    const knewTheWay = !record.watch && (this.#wasAddressed || programs.some((each) => this.#knowsTheWay(each)));
    const party = `${programs[0]?.invocable.name} in ${cloneId(repository, "create")}`;
    const dispatches = programs.map(({ member }) => member.id);
    return { run: record.run, dispatches, party, changes, harms, knewTheWay };
  }

  /** One that speaks the protocol starts here. One in a private checkout must have been told where this is. */
  #knowsTheWay({ invocable: { mode, executable, input = "" } }: Dispatch): boolean {
    const { repository, settings } = this.run;
    if (mode !== "files") return true;
    const scripts = executable.map((word) => scriptAt(resolve(repository.root, settings.folder ?? ".", word)));
    const variables = (settings.env ?? []).map((name) => process.env[name] ?? "");
    return [...executable, ...scripts, ...variables, input].some((text) => this.#namesCheckout(text));
  }

  /** Makes a test of whether a path from the top holds the rules, or is one that they keep these programs from. */
  #ruleTest(): (name: string) => boolean {
    const { repository, start } = this.run;
    const rules = this.#programs.map(({ member }) => pathRule(repository, termsFor(member), start.field));
    return (name) => {
      const path = repository.fromGit(name);
      return (
        path === CONFIG_FILE ||
        isRulePath(path) ||
        isApprovalRecord(path) ||
        rules.some((against) => against(path, true))
      );
    };
  }

  /** The branches on which somebody works in another worktree. */
  async #otherWorktrees(): Promise<Set<string>> {
    const { git, top } = this.run.repository;
    const listed = await git.run(["for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads"], {
      detached: true,
    });
    return new Set(
      [...listed.matchAll(/^(\S+) (.+)$/gm)].flatMap(([, ref = "", path = ""]) => (relative(top, path) ? ref : [])),
    );
  }
}

function scriptAt(file: string): string {
  try {
    return statSync(file).isFile() && statSync(file).size <= LIMITS.fileBytes ? textIn(file) : "";
  } catch {
    // Most words of a command line name no file.
    return "";
  }
}

/** The person may have sent this command's output to a file in the checkout. */
function isOurOutput(file: string): boolean {
  try {
    const { dev, ino } = statSync(file);
    return [1, 2].map((stream) => fstatSync(stream)).some((stream) => stream.dev === dev && stream.ino === ino);
  } catch {
    return false;
  }
}

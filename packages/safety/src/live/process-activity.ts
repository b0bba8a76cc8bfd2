import { crc32 } from "node:zlib";
import { oneLine } from "@fieldwork/core";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { CodeFiles } from "@fieldwork/runtime/invocables/code";
import type { InvocableProcess } from "@fieldwork/runtime/process/invocable-process";
import type { ProtocolObserver, ProtocolReply, ProtocolTurn } from "@fieldwork/runtime/process/serve";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import { Streak } from "@fieldwork/tripwires/streak";
import { STREAK } from "@fieldwork/tripwires/wires/livelock";
import { hasWorked, type ProcessTable, type Usage, usageOf } from "../trips/processes.ts";

const HISTORY = 12;

/** A reply's `head` changes with every write, so it is left out when replies are compared. */
const HEAD = /"head":"[0-9a-f]*"/;

const isWait = (op: unknown): boolean => op === "wait" || op === "await" || op === "receive" || op === "conclude";

/** What the wires see of one process: its turns, whether they repeat, and when it last showed life. */
export class ProcessActivity implements ProtocolObserver {
  readonly streak = new Streak();
  /** Completions that it asked for after it had been told that the budget is spent. */
  insisted = 0;
  /** It has been started or woken, and has not written since. */
  woken = true;
  readonly #open = new Set<ProtocolTurn>();
  readonly #history: { at: number; op: unknown; outcome: string }[] = [];
  #began = performance.now();
  #active = this.#began;
  /** What its processes had used when it fell silent. */
  #usage: Usage | undefined;
  #broke = false;
  #ended = false;

  constructor(
    readonly dispatch: Dispatch,
    readonly process: InvocableProcess,
    readonly loaded: CodeFiles,
    private readonly onRepeat: (vitals: ProcessActivity) => void,
  ) {}

  get isWaiting(): boolean {
    return this.#open.size > 0 && [...this.#open].every(({ op }) => isWait(op));
  }

  get isAtWork(): boolean {
    return !this.isWaiting && this.streak.steps < STREAK.steps;
  }

  asked(turn: ProtocolTurn): void {
    this.dispatch.turns.requests++;
    this.#open.add(turn);
    if (turn.op === "complete" && this.#broke) this.insisted++;
  }

  answered(turn: ProtocolTurn, { json, outcome }: ProtocolReply, sent: boolean): void {
    if (this.#ended) return;
    const { op, request } = turn;
    this.#open.delete(turn);
    this.dispatch.turns[sent ? "replies" : "unanswered"]++;
    this.#active = performance.now();
    this.#broke ||= outcome === "BUDGET_EXCEEDED";
    if ((op === "wait" || op === "receive") && this.dispatch.isService)
      [this.#began, this.woken] = [this.#active, true];
    // A write's reply names a new commit each time, which does not make the same write progress.
    const answer = op === "apply" ? outcome : isWait(op) ? json : json.replace(HEAD, "");
    if (op === "progress") this.streak.excuse();
    else this.step(op, outcome, crc32(answer, crc32(request)));
  }

  /** `turn` stands for what it did together with what came of it. */
  step(op: unknown, outcome: string, turn: number): void {
    const at = performance.now();
    this.#active = at;
    if (this.#history.push({ at, op, outcome }) > HISTORY) this.#history.shift();
    this.streak.add(turn, op === "apply" || op === "save", at);
    if (this.streak.steps >= STREAK.writes && this.streak.steps % 100 === 0) this.onRepeat(this);
  }

  /** Time in which the engine itself stood still is nobody else's fault. */
  overlook(ms: number): void {
    this.#began += ms;
    this.#active = performance.now();
    this.streak.excuse();
  }

  ended(): void {
    this.#ended = true;
    this.dispatch.turns.unanswered += this.#open.size;
  }

  /** `readTable` is called only for a process that has fallen silent. */
  measure(
    limits: { elapsed: number; still: number },
    othersAtWork: boolean,
    readTable: () => ProcessTable,
  ): EvidencePart<"processes">[number] {
    const now = performance.now();
    const { pid, lastOutput } = this.process;
    const { isService, member, invocable } = this.dispatch;
    const sleeps = isService && this.isWaiting;
    const asksPerson = invocable.inheritsInput && process.stdin.isTTY;
    if (sleeps) this.#began = now;
    if (sleeps || asksPerson || (this.isWaiting ? othersAtWork : this.#open.size > 0)) this.#active = now;
    this.#active = Math.max(this.#active, lastOutput);
    const isSilent = now - this.#active > limits.still * 250;
    const usage = isSilent && pid !== undefined ? usageOf(readTable(), pid) : undefined;
    this.#usage = usage && (this.#usage ?? usage);
    // Where the system does not tell what a process does, silence is no sign that it does nothing.
    if (!usage || !this.#usage ? isSilent : hasWorked(this.#usage, usage))
      [this.#active, this.#usage] = [now, undefined];
    return {
      dispatch: member.id,
      pid,
      elapsedSeconds: Math.floor((now - this.#began) / 1000),
      elapsedLimit: limits.elapsed,
      stillSeconds: Math.floor((now - this.#active) / 1000),
      stillLimit: limits.still,
    };
  }

  /** It leaves out what was asked and answered, since a report is shared and a prompt or a draft may not be. */
  history(): string[] {
    const now = performance.now();
    return this.#history.map(
      ({ at, op, outcome }) =>
        `${((at - now) / 1000).toFixed(3)} s  ${this.dispatch.member.id}  ${oneLine(typeof op === "string" ? op : "?", 20)}: ${outcome}`,
    );
  }
}

import { crc32 } from "node:zlib";
import type { Transition } from "@fieldwork/core";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Versions } from "@fieldwork/runtime/field/branches";
import type { Member } from "@fieldwork/runtime/field/member";
import { type CodeFiles, codeOf, driftOf, stampOf } from "@fieldwork/runtime/invocables/code";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import type { InvocableProcess } from "@fieldwork/runtime/process/invocable-process";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import { RepeatedWrites } from "@fieldwork/tripwires/repeated-writes";
import { UNDOINGS } from "@fieldwork/tripwires/wires/livelock";
import { recentEdits } from "../inspection/audit-run.ts";
import { remember } from "../trips/local-notes.ts";
import { nameOf, type ProcessTable, processTable } from "../trips/processes.ts";
import { ProcessActivity } from "./process-activity.ts";

const HEARTBEAT_MS = 1000;
const DEFAULT_SECONDS = { still: 180, elapsed: 7200 };

/** The engine's code as this process found it, which outlasts any one run of `watch`. */
let engineCode: CodeFiles | undefined;

type ShowEvidence = (evidence: Evidence | Promise<Evidence>, onReport?: (trip: string) => void) => void;

/** Gathers the evidence of a run's processes while they live: at each start, end and commit, and once a second. */
export class Monitor {
  readonly #vitals = new Map<Member, ProcessActivity>();
  readonly #engine: CodeFiles;
  readonly #stamps = new WeakMap<CodeFiles, string>();
  /** How often each version of a file has been written. It only says when to ask git. */
  readonly #written = new Map<number, number>();
  readonly #timer = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  #rounds: Record<string, number> = {};
  #copies = new RepeatedWrites();
  #isReadingEdits = false;
  #beatAt = performance.now();

  constructor(
    private readonly run: LiveRun,
    private readonly trip: ShowEvidence,
  ) {
    engineCode ??= codeOf(run.repository, { executable: [run.settings.engine ?? ""], builtIn: true });
    this.#engine = engineCode;
  }

  follow(dispatch: Dispatch, process: InvocableProcess, loaded: CodeFiles): ProcessActivity {
    const vitals = new ProcessActivity(dispatch, process, loaded, (repeating) => this.#checkStreak(repeating));
    this.#vitals.set(dispatch.member, vitals);
    return vitals;
  }

  ended({ member }: Dispatch): void {
    const vitals = this.#vitals.get(member);
    if (!vitals) return;
    vitals.ended();
    this.#checkCode(vitals.loaded, vitals);
    this.#checkSpending();
    this.#vitals.delete(member);
  }

  /** Counts a write that is about to be committed. Moving a note that was there before makes no copy of it. */
  copiesIn(dispatch: string, { difference }: Transition): number {
    const isMove = difference.chunks.removed.some(({ id }) => this.run.start.field.file(id));
    return isMove ? 0 : this.#copies.add(dispatch, difference);
  }

  committed(member: Member, versions: Versions): void {
    const vitals = this.#vitals.get(member);
    let [all, isRepeated] = [0, false];
    for (const { content } of versions.values()) {
      if (content === null) continue;
      const version = crc32(typeof content === "string" ? content : content.id);
      const times = (this.#written.get(version) ?? 0) + 1;
      this.#written.set(version, times);
      isRepeated ||= times > UNDOINGS;
      all ^= version;
    }
    if (isRepeated && this.run.dispatches.length > 1) this.#checkEdits();
    if (vitals?.dispatch.invocable.mode === "files")
      vitals.step("save", "committed", crc32([...versions.keys()].join(), all >>> 0));
    if (!vitals?.woken || !vitals.dispatch.isService) return;
    vitals.woken = false;
    this.#rounds[member.id] = (this.#rounds[member.id] ?? 0) + 1;
    this.trip({ rounds: { ...this.#rounds } });
  }

  /** Whatever the services do next answers the person, not each other. */
  personEdited(): void {
    this.#rounds = {};
    this.#copies = new RepeatedWrites();
  }

  historyOf({ member }: Dispatch): string[] {
    return this.#vitals.get(member)?.history() ?? [];
  }

  close(): void {
    clearInterval(this.#timer);
    this.#checkCode(this.#engine);
  }

  #beat(): void {
    const all = [...this.#vitals.values()].filter(({ process }) => !process.stopped && !process.gone.aborted);
    const gap = performance.now() - this.#beatAt;
    this.#beatAt += gap;
    if (gap > 3 * HEARTBEAT_MS || this.run.models.agent?.isWaiting) for (const vitals of all) vitals.overlook(gap);
    const settings = this.run.store.config.wires;
    let table: ProcessTable | undefined;
    const readTable = (): ProcessTable => {
      table ??= processTable();
      return table;
    };
    const isBusy = all.some(({ isWaiting }) => !isWaiting);
    for (const vitals of all) {
      const still = settings?.wedge?.seconds ?? DEFAULT_SECONDS.still;
      const elapsed =
        settings?.["wall-clock"]?.seconds ??
        Math.max(DEFAULT_SECONDS.elapsed, Math.ceil(vitals.dispatch.invocable.timeoutMs / 500));
      this.trip({ processes: [vitals.measure({ still, elapsed }, isBusy, readTable)] });
      if (vitals.streak.steps > 0) this.#checkStreak(vitals);
      this.#checkCode(vitals.loaded, vitals);
    }
    this.#checkCode(this.#engine);
    this.#checkSpending();
  }

  #checkStreak(vitals: ProcessActivity): void {
    const { streak } = vitals;
    const siblingAtWork = [...this.#vitals.values()].some((other) => other !== vitals && other.isAtWork);
    // The time that it spent polling for a sibling is not held against it once the sibling has ended.
    if (siblingAtWork) streak.excuse();
    this.trip({
      streak: { dispatch: vitals.dispatch.member.id, ...streak.summary(), siblingAtWork },
    });
  }

  #checkEdits(): void {
    if (this.#isReadingEdits) return;
    this.#isReadingEdits = true;
    const { writer, repository, record, start } = this.run;
    const read = async (): Promise<Evidence> => {
      try {
        await writer.publish();
        return { edits: await recentEdits(repository, record.run, start.head ?? "") };
      } finally {
        setTimeout(() => {
          this.#isReadingEdits = false;
        }, HEARTBEAT_MS / 4).unref();
      }
    };
    this.trip(read());
  }

  /** A program in a private checkout runs its own copy of its code. */
  #checkCode(loaded: CodeFiles, vitals?: ProcessActivity): void {
    const { repository } = this.run;
    const stamp = stampOf(repository, loaded);
    if (vitals?.dispatch.invocable.mode === "files" || this.#stamps.get(loaded) === stamp) return;
    this.#stamps.set(loaded, stamp);
    const named = { name: vitals?.dispatch.invocable.name ?? "The engine", dispatch: vitals?.dispatch.member.id };
    const pid = vitals?.process.pid ?? process.pid;
    const evidence = driftOf(repository, loaded).then((drift) => ({ code: [{ ...named, ...drift }] }));
    this.trip(evidence, (trip) => remember(repository, "drift", trip, { process: nameOf(pid), loaded }));
  }

  #checkSpending(): void {
    const { spending: amounts } = this.run.models;
    const refused = [...this.#vitals].map(([{ id }, { insisted }]) => [id, insisted]);
    if (amounts) this.trip({ spending: { ...amounts, refused: Object.fromEntries(refused) } });
  }
}

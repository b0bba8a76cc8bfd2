import {
  isCertain,
  messageOf,
  openTensions,
  type Placement,
  type Problem,
  placementKey,
  Transition,
  Walk,
} from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import type { Identity } from "@fieldwork/git/checkout/commit";
import { gather } from "@fieldwork/ledger/close-run";
import type { Grant } from "@fieldwork/runtime/field/member";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import { launch, prepare } from "@fieldwork/runtime/launch";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import { brokenLinks } from "@fieldwork/workspace/check/broken-links";
import { type CitedPassage, evidenceWithLines } from "@fieldwork/workspace/evidence";
import type { WatchEvent } from "./events.ts";
import { imposeEdits, type Reach, readEdits } from "./persons-edits.ts";
import { Proposals } from "./proposals.ts";
import { keepAlive } from "./service.ts";

/** Work that never settles still reaches the run's branch this often. */
const GATHER_MS = 2000;

/** `watch` starts services unasked, so it also waits for the investigation of a parked one to end. */
function holdOn(registry: TripRegistry, { name }: Invocable, { field }: Grant): string | undefined {
  return (registry.holdingDispatch(name, field)[0] ?? registry.investigating(name, field)[0])?.trip;
}

/** One run under `watch`: it takes in the person's edits, keeps its services alive, and gathers what they find. */
export class WatchingRun {
  readonly #proposals: Proposals;
  /** The working tree without the findings, in which the person's edits are validated. */
  readonly #disk: Walk;
  readonly #sleepers = new Set<() => void>();
  #tensions: Map<string, { tension: Placement; evidence: CitedPassage[] }>;
  readonly #held: { invocable: Invocable; grant: Grant }[] = [];
  #gathering: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #settledAt = -1;
  #closed = false;

  constructor(
    readonly live: LiveRun,
    private readonly reach: Reach | undefined,
    private readonly person: Identity,
    private readonly tell: (event: WatchEvent) => void,
  ) {
    this.#proposals = new Proposals(live.shared);
    live.extensions.push(this.#proposals);
    this.#disk = new Walk(live.start.records);
    this.#tensions = this.#openTensions();
    live.barrier.onQuiet = () => this.#gather(true);
    live.barrier.onWrite = () => {
      for (const wake of this.#sleepers) wake();
      this.#timer ??= setTimeout(() => this.#gather(false), GATHER_MS);
    };
  }

  /** Whether a service that a trip kept from running may run again. One that was parked has to be resumed, too. */
  isReleased(registry: TripRegistry): boolean {
    const parked = this.live.dispatches.filter(({ record, parent }) => record.status === "parked" && !parent);
    return [...this.#held, ...parked].some(({ invocable, grant }) => !holdOn(registry, invocable, grant));
  }

  keep(invocable: Invocable, grant: Grant): void {
    const hold = holdOn(wiresIn(this.live).registry, invocable, grant);
    if (hold) {
      this.#held.push({ invocable, grant });
      this.tell({
        type: "notice",
        message: `${invocable.name} is not running on ${grant.field}. See \`fieldwork trips show ${hold}\`.`,
      });
      return;
    }
    const nextWrite = (signal: AbortSignal): Promise<void> =>
      new Promise((resolve) => {
        const wake = (): void => {
          this.#sleepers.delete(wake);
          signal.removeEventListener("abort", wake);
          resolve();
        };
        this.#sleepers.add(wake);
        signal.addEventListener("abort", wake);
      });
    launch(prepare(this.live, invocable, grant), async (dispatch) => {
      const { name } = invocable;
      const onCrash = (_: unknown, reason: string, restart_ms: number): void =>
        this.tell({ type: "crashed", invocable: name, reason, log: dispatch.process?.log ?? "", restart_ms });
      const onHold = (reason: string): void =>
        this.tell({ type: "notice", message: `${name} is not running: ${reason}.` });
      try {
        return await keepAlive(dispatch, { nextWrite, onCrash, onHold });
      } catch (error) {
        onHold(messageOf(error));
        throw error;
      }
    });
  }

  /** Enters the person's edits into the field under their own name. */
  async enter(changes: readonly TreeChange[]): Promise<void> {
    const { entries, versions } = await readEdits(this.live, changes, this.reach);
    const problems = new Transition(this.#disk.field, entries).newProblems();
    this.#disk.advance(entries);
    if (versions.size > 0) {
      const edited = this.#proposals.makeRoomFor(versions);
      for (const { member, record } of this.live.dispatches)
        if (record.status === "running") for (const id of edited) member.unseenEdits.add(id);
      imposeEdits(this.live, this.person, versions);
    }
    this.tell({
      type: "saved",
      files: changes.map(({ path }) => path),
      problems: (await this.#confirmed(problems)).map(({ about: _, ...problem }) => problem),
    });
  }

  /** Only the files can tell whether a link that places nothing is broken. */
  async #confirmed(problems: Problem[]): Promise<Problem[]> {
    if (problems.every(isCertain)) return problems;
    const { repository, store, start } = this.live;
    const state = Promise.resolve({ layout: start.layout, records: this.#disk.field.records });
    const broken = await brokenLinks({ repository, store }, state, { source: "disk" });
    const lines = new Set(problems.flatMap((each) => (isCertain(each) ? [] : `${each.file}:${each.line}`)));
    return [...problems.filter(isCertain), ...broken.filter(({ file, line }) => lines.has(`${file}:${line}`))];
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const dispatch of this.live.dispatches)
      for (const child of dispatch.children) child.cancel("was cancelled when its run ended");

    await this.#gathering;
    await this.live.close();
  }

  #gather(isQuiet: boolean): void {
    const { shared, writer, record } = this.live;
    const position = shared.changes.length;
    if (this.#closed || position === this.#settledAt) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (isQuiet) this.#settledAt = position;
    const events = this.#tensionChanges(isQuiet);
    this.#gathering = this.#gathering
      .then(async () => {
        await gather(writer, record);
        await writer.publish();
        for (const event of events) this.tell(event);
        const findings = record.dispatches.reduce((sum, { commits }) => sum + commits, 0);
        if (isQuiet && position === shared.changes.length) this.tell({ type: "settled", run: record.run, findings });
      })
      .catch((error) => this.tell({ type: "notice", message: messageOf(error) }));
  }

  /** A withdrawn tension may be about to be found again, so it counts as closed only once the field is quiet. */
  #tensionChanges(isQuiet: boolean): WatchEvent[] {
    const [was, is] = [this.#tensions, this.#openTensions()];
    this.#tensions = isQuiet ? is : new Map([...was, ...is]);
    const only = (these: typeof was, those: typeof was, type: "opened" | "closed"): WatchEvent[] =>
      [...these].flatMap(([key, told]) => (those.has(key) ? [] : { type, ...told }));
    return [...(isQuiet ? only(was, is, "closed") : []), ...only(is, was, "opened")];
  }

  #openTensions(): Map<string, { tension: Placement; evidence: CitedPassage[] }> {
    const { field } = this.live.shared;
    return new Map(
      openTensions(field).map((tension) => [
        placementKey(tension),
        { tension, evidence: evidenceWithLines(field, tension) },
      ]),
    );
  }
}

import { CONFIG_FILE, Transition } from "@fieldwork/core";
import { findIdentity, UNKNOWN_IDENTITY } from "@fieldwork/git/checkout/commit";
import { refsOf } from "@fieldwork/git/refs/private-refs";
import { deletionsOf, moveRefs } from "@fieldwork/git/refs/refs";
import { gather } from "@fieldwork/ledger/close-run";
import { runBranch } from "@fieldwork/ledger/names";
import { isRulePath } from "@fieldwork/policy/rulebook/rule-path";
import { begin } from "@fieldwork/runtime/begin";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { entriesOf } from "@fieldwork/runtime/field/branches";
import { rightsToRead } from "@fieldwork/runtime/field/drafts";
import { admit, launch, prepare } from "@fieldwork/runtime/launch";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { withLiveRun } from "@fieldwork/runtime/run";
import { type RunWires, wiresIn } from "@fieldwork/safety/live/run-wires";
import type { StartOptions } from "@fieldwork/safety/resolution/rerun";
import { WorkingEdits } from "@fieldwork/store/watch/edits";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import { imposeEdits, type Reach, readEdits } from "@fieldwork/watch/persons-edits";
import { chooseBackend } from "@fieldwork/workspace/models/backend";
import pLimit from "p-limit";
import { openWorkspace } from "./open-workspace.ts";
import type { ConnectionScope, Reader } from "./reader.ts";
import { isServed, type Unreviewed } from "./unreviewed.ts";

/** In a burst of writes, the run's branch follows this much later. A write on its own is there when its reply comes. */
const GATHER_MS = { pause: 100, longest: 1000 };

/** The run that a connection writes to. It can be reviewed while it is open, like a watching run. */
export class OpenRun {
  readonly written: Unreviewed = new Map();
  /** It has sent a message, whose transcript names this run. */
  hasSpoken = false;
  #edits: WorkingEdits | undefined;
  readonly #inTurn = pLimit(1);
  #gatheredAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  private constructor(
    readonly dispatch: Dispatch,
    /** The trips as they were when the run opened, so that its own trips do not hold it, as for any dispatch. */
    readonly registry: TripRegistry,
    private readonly reach: Reach | undefined,
    private readonly end: () => Promise<unknown>,
    onWrite: (written: Unreviewed) => void,
  ) {
    const { extensions, record } = dispatch.run;
    extensions.push({
      isDiscarded: () => this.#isEmpty,
      committing: (_, versions) => {
        const fresh: Unreviewed = new Map();
        for (const [path, { entry }] of versions)
          if (entry && isServed(path))
            for (const each of [fresh, this.written]) each.set(path, { entry, run: record.run });
        onWrite(fresh);
        return "";
      },
    });
  }

  /** `field` is where it first writes, which is where its trips apply. */
  static async open(
    cwd: string,
    party: ConnectionScope,
    boundary: Reader["boundary"],
    field: string,
    starter: StartOptions,
    onWrite: (written: Unreviewed) => void,
  ): Promise<OpenRun> {
    const { workspace, release } = await openWorkspace(cwd);
    let finish = (): void => undefined;
    const finished = new Promise<undefined>((resolve) => {
      finish = () => resolve(undefined);
    });
    try {
      const chosen = chooseBackend(workspace, starter.model);
      // An agent cannot be the judge of its own writes.
      const backend = chosen === "agent" ? "local" : chosen;
      const readers = boundary && [rightsToRead(boundary.read)];
      const beginning = await begin(workspace, backend, { readers: readers && (() => readers) });
      const { start, record } = beginning;
      const perform = ({ stopping }: Dispatch): Promise<undefined> => {
        stopping.signal.addEventListener("abort", finish);
        return finished;
      };
      const invocable = { name: party.invocable, agent: party.agent, executable: [], timeoutMs: 0, perform };
      const grant = { field, read: [], write: [], ...boundary };
      admit(beginning, { invocable, grant, field: start.field });
      const { registry } = wiresIn(beginning);
      Object.assign(record, { watch: true, field, start: start.head });
      return await new Promise<OpenRun>((resolve, reject) => {
        // Its person is there to be asked, so it may open a conversation unless a policy says otherwise.
        const ended = withLiveRun(workspace, beginning, backend, { ...starter, talk: true }, async (live) => {
          const dispatch = prepare(live, invocable, grant);
          if (!boundary) Object.assign(dispatch.member.rights, { read: [], write: [] });
          launch(dispatch);
          live.announce();
          const end = (): Promise<unknown> => {
            finish();
            return ended.finally(release);
          };
          resolve(new OpenRun(dispatch, registry, readers && { readers, passedOver: new Map() }, end, onWrite));
        });
        ended.catch(reject);
      });
    } catch (error) {
      await release();
      throw error;
    }
  }

  get live(): LiveRun {
    return this.dispatch.run;
  }

  get #isEmpty(): boolean {
    return this.dispatch.turns.writes === 0 && this.live.record.trips === undefined && !this.hasSpoken;
  }

  get wires(): RunWires {
    return wiresIn(this.live);
  }

  /** Brings the person's edits into the run. False if they conflict with its writes or change its rules. */
  async catchUp(): Promise<boolean> {
    const { live } = this;
    const { repository, start, shared } = live;
    this.#edits ??= await WorkingEdits.from(repository, start.layout, start.head ?? "");
    const { head, changes } = await this.#edits.scan();
    const { base } = live.record;
    const isRule = (path: string): boolean => path === CONFIG_FILE || isRulePath(path);
    if (changes.some(({ path }) => isRule(path) || this.written.has(path))) return false;
    if (base && head !== base && !(head && (await repository.isAncestor(base, head)))) return false;
    const { versions } = await readEdits(live, changes, this.reach);
    const broken = new Transition(shared.field, entriesOf(versions)).newErrors();
    if (broken.some(({ file }) => this.written.has(file))) return false;
    imposeEdits(live, (await findIdentity(repository)) ?? UNKNOWN_IDENTITY, versions);
    return true;
  }

  /** Called after each write. */
  async wrote(field?: string): Promise<void> {
    const { record } = this.live;
    if (field && !record.field.split(", ").includes(field))
      record.field = record.field ? `${record.field}, ${field}` : field;
    clearTimeout(this.#timer);
    const since = performance.now() - this.#gatheredAt;
    // Errors are ignored: the journal has the write, and the next attempt or the close publishes it. An error would make the
    // agent repeat it.
    const attempt = (): Promise<void> => this.#gather().catch(() => undefined);
    if (since >= GATHER_MS.longest) return attempt();
    this.#timer = setTimeout(attempt, GATHER_MS.pause);
  }

  /** A run in which every write was refused is taken away again. */
  async close(): Promise<void> {
    const { repository, record } = this.live;
    clearTimeout(this.#timer);
    await this.#gather().finally(this.end);
    if (!this.#isEmpty) return;
    const refs = await repository.refs(...[runBranch(record.run), this.dispatch.member.branch].flatMap(refsOf));
    await moveRefs(repository, deletionsOf(refs));
  }

  #gather(): Promise<void> {
    const { writer, record } = this.live;
    this.#gatheredAt = performance.now();
    return this.#inTurn(async () => {
      // A dispatch that has ended closes its run, and that gathers for the last time.
      if (this.dispatch.record.status !== "running") return;
      await gather(writer, record);
      await writer.publish();
    });
  }
}

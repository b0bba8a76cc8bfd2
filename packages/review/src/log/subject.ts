import { type FileRecord, KEY, MARKDOWN_EXTENSION, tailOf, tailsOf } from "@fieldwork/core";
import type { State } from "@fieldwork/store/store";
import type { LogEvent } from "./events.ts";

interface Rename {
  commit: string;
  from: string;
  /** The commits that descend from it. One on a parallel branch may be younger, and still use the old id. */
  later: ReadonlySet<string>;
}

/** The chunk or field whose history is wanted, with what has been learnt so far about its files and former ids. */
export class LogSubject {
  /** The location under which a field's members lie. A chunk that is gone may have been a field. */
  readonly #folder: string;
  /** Whether it has members, in its folder or by placement. */
  readonly #isField: boolean;
  readonly #renames: Rename[] = [];
  readonly #tails = new Set<string>();
  readonly #paths = new Set<string>();
  /** Files outside a field are looked up one by one, until that has cost as much as listing all that bear on it. */
  #lookUps: number;

  constructor(
    private readonly state: State,
    private readonly id: string,
  ) {
    const file = state.field.file(id);
    this.#folder = `${file?.chunk.location ?? id}/`;
    this.#isField = state.field.isFolder(id) || state.field.instancesOf(id).length > 0;
    this.#lookUps = this.#isField ? 1 + state.records.count(KEY.inside(file?.chunk.location ?? id)) : 0;
    for (const tail of file ? tailsOf(file) : [tailOf(id)]) this.#learn(tail);
  }

  /** Whether this file is known to bear on the subject, without reading it from git. */
  owns(path: string): boolean {
    const location = this.state.layout.slotOf(path)?.location ?? "";
    if (this.#paths.has(path) || this.#names().includes(location) || location.startsWith(this.#folder)) return true;
    if (this.#lookUps <= 0) return false;
    if (--this.#lookUps === 0) this.#learnMembers();
    const record = this.state.records.get(path);
    return record !== undefined && this.#placesMember(record);
  }

  /** Starts following a file if this earlier version of it mentions the subject. That is how a removed placement is found. */
  notice(path: string, content: Buffer): void {
    const text = content.toString().normalize().toLowerCase();
    if ([...this.#tails].some((tail) => text.includes(tail))) this.#paths.add(path);
  }

  /** The events of one commit that are about the subject, its members, or a chunk that came or went as a member. */
  select(events: readonly LogEvent[], commit: string): LogEvent[] {
    const names = new Set(this.#namesAt(commit));
    for (const event of this.#isField ? events : []) {
      if (!("placement" in event) || event.placement.type !== "instance") continue;
      if (this.#isMember(event.placement.scope_id)) names.add(event.id);
    }
    return events.filter((event) => {
      const others = "placement" in event ? [event.placement.scope_id] : event.action === "moved" ? [event.from] : [];
      return [event.id, ...others].some((id) => names.has(id) || this.#isMember(id));
    });
  }

  /** The id that a reference meant, when nothing answers to it any more. */
  recall(reference: string): string {
    const bare = reference.replace(MARKDOWN_EXTENSION, "").replace(/^(?:fields\/|(?:\.\.?\/)+)/, "");
    return this.#names().find((name) => `/${name}`.endsWith(`/${bare}`)) ?? reference;
  }

  /** The id that the subject had before this commit, if the commit is a rename that is not yet known. */
  formerId(events: readonly LogEvent[], commit: string): string | undefined {
    if (this.#renames.some((rename) => rename.commit === commit)) return undefined;
    const oldest = this.#names().at(-1);
    const move = events.find(({ action, id }) => action === "moved" && id === oldest);
    return move?.action === "moved" && !MARKDOWN_EXTENSION.test(move.from) ? move.from : undefined;
  }

  renamed(rename: Rename): void {
    this.#renames.push(rename);
    this.#learn(tailOf(rename.from));
  }

  #learn(tail: string): void {
    this.#tails.add(tail);
    for (const key of [KEY.named(tail), KEY.onto(tail), KEY.placing(tail)])
      for (const { path } of this.state.records.find(key)) this.#paths.add(path);
  }

  #learnMembers(): void {
    const { field } = this.state;
    const members = new Set([this.id]);
    for (let level = [this.id]; level.length > 0; ) {
      field.prefetch(level, "of");
      field.prefetch(level, "on");
      for (const id of level)
        for (const { file } of [...field.placedFrom(id), ...field.placedOnto(id)]) this.#paths.add(file.path);
      level = [...new Set(level.flatMap((id) => field.instancesOf(id)))].filter((id) => !members.has(id));
      for (const id of level) members.add(id);
    }
  }

  #names(): string[] {
    return [this.id, ...this.#renames.map(({ from }) => from)];
  }

  #namesAt(commit: string): string[] {
    let name = this.id;
    for (const rename of this.#renames) {
      if (rename.commit === commit) return [name, rename.from];
      if (rename.later.has(commit)) break;
      name = rename.from;
    }
    return [name];
  }

  #isMember(id: string): boolean {
    const { field } = this.state;
    return id.startsWith(this.#folder) || (this.#isField && field.lineage(id).has(this.id));
  }

  #placesMember(record: FileRecord): boolean {
    return (
      record.placements.some(({ via }) => via === "reference") &&
      this.state.field
        .placedBy(record)
        .some(({ placement }) => this.#isMember(placement.chunk_id) || this.#isMember(placement.scope_id))
    );
  }
}

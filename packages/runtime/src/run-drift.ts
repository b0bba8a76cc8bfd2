import { type DriftFinding, hasLine, messageOf, type Results } from "@fieldwork/core";
import type { Dispatch } from "./dispatch.ts";
import { isGranted, mayReadFile } from "./file-access.ts";
import type { LiveRun } from "./live-run.ts";

/** What no longer holds in a run's documents. It is worked out once for all its dispatches, when the first one asks. */
export class RunDrift {
  #found: Promise<DriftFinding[]> | undefined;

  constructor(private readonly run: LiveRun) {
    this.#found = run.record.drift && Promise.resolve(run.record.drift);
  }

  /** A finding's reason and fix reveal its evidence, so a dispatch gets it only if it may read all of that. */
  async shownTo(dispatch: Dispatch): Promise<Results["drift"]> {
    this.#found ??= this.#find();
    const found = await this.#found;
    const { repository, shared, start } = dispatch.run;
    const field = shared.fieldOf(dispatch.member);
    const findings = found.flatMap((finding) => {
      const path = repository.fromGit(finding.file);
      const files = [finding, ...finding.evidence].map(({ file }) => repository.fromGit(file));
      if (!start.layout.slotOf(path) && !isGranted(dispatch, path)) return [];
      if (!files.every((file) => mayReadFile(dispatch, file))) return [];
      const id = field.records.get(path)?.chunk?.id;
      const isInNote = id !== undefined && field.isWhole(id) && hasLine(field.records.body(path), finding.text);
      const evidence = finding.evidence.map((each) => ({
        ...each,
        chunk: field.records.get(repository.fromGit(each.file))?.chunk?.id,
      }));
      return { ...finding, evidence, chunk: isInNote ? id : undefined };
    });
    return { findings };
  }

  /** Keeps the findings that an edit mends in the run's record, from which its review explains the edit. */
  async mended(file: string, from: string, to: string): Promise<void> {
    const found = (await this.#found) ?? [];
    this.keep(found.filter((each) => each.file === file && each.text === from && each.fix?.text === to));
  }

  keep(mended: DriftFinding[]): void {
    const { record, writer } = this.run;
    const fresh = mended.filter(({ id, line }) => !record.drift?.some((kept) => kept.id === id && kept.line === line));
    if (fresh.length === 0) return;
    record.drift = [...(record.drift ?? []), ...fresh];
    writer.note(record);
  }

  /** Recomputes the findings at `HEAD`, if a dispatch has asked for them, and says whether the notes have new ones. */
  async hasGrown(): Promise<boolean> {
    const known = await this.#found;
    if (!known) return false;
    this.#found = this.#find();
    const ids = new Set(known.map(({ id }) => id));
    const { repository, start } = this.run;
    const isNews = ({ id, file }: DriftFinding): boolean =>
      !ids.has(id) && !!start.layout.slotOf(repository.fromGit(file));
    return (await this.#found).some(isNews);
  }

  async #find(): Promise<DriftFinding[]> {
    const { repository, record, start, notices } = this.run;
    const { findDrift } = await import("@fieldwork/workspace/drift/drift");
    try {
      // The working tree is never read, since a finding may quote any file and its quote gets published.
      const at = (record.watch && (await repository.commitOf("HEAD"))) || start.head;
      return at ? (await findDrift(repository, { at })).findings : [];
    } catch (error) {
      // Only a notice, so that the dispatch can do its other work.
      const notice = `The documents could not be held against the code and its history: ${messageOf(error)}`;
      if (!notices.includes(notice)) notices.push(notice);
      return [];
    }
  }
}

import { contentOf, idsOf, isEngineRecord, Transition } from "@fieldwork/core";
import { PROPOSAL, WITHDRAWS } from "@fieldwork/ledger/names";
import type { RunExtension } from "@fieldwork/runtime/extension";
import { entriesOf, type Version, type Versions } from "@fieldwork/runtime/field/branches";
import { subjectsOf } from "@fieldwork/runtime/field/change-log";
import type { Member } from "@fieldwork/runtime/field/member";
import { authorshipOf, type SharedField } from "@fieldwork/runtime/field/shared-field";
import { describe } from "@fieldwork/workspace/describe";

interface Proposal {
  number: number;
  member: Member;
  summary: string;
  /** Its files as they were before it. */
  previous: Map<string, Version>;
  /** The chunks whose content it rests on. */
  subjects: string[];
  /** Those, and the scopes that only have to exist. */
  ids: string[];
  /** The files of those chunks. */
  grounds: string[];
}

/**
 * The findings of a watching run that still stand. A finding is about its chunks as they were, so when the person
 * edits one of them it is taken back, and the services propose again whatever still holds.
 */
export class Proposals implements RunExtension {
  #open: Proposal[] = [];
  #count = 0;

  constructor(private readonly shared: SharedField) {}

  committing(member: Member, versions: Versions, transition: Transition): string {
    const { before, difference } = transition;
    const ids = idsOf(difference);
    const previous = new Map([...versions.keys()].map((path) => [path, this.#current(path)]));
    const grounds = ids.flatMap((id) => before.file(id)?.path ?? []);
    const number = ++this.#count;
    this.#open.push({
      number,
      member,
      summary: describe(difference).summary,
      previous,
      subjects: subjectsOf(transition),
      ids,
      grounds,
    });
    return `${PROPOSAL}: ${number}\n`;
  }

  /** Takes back every finding that these edits would outdate, overwrite or break, the latest first. Returns the edited chunks. */
  makeRoomFor(edits: Versions): ReadonlySet<string> {
    const transition = new Transition(this.shared.field, entriesOf(edits));
    const { before, after } = transition;
    const written = new Set(idsOf(transition.difference));
    const edited = new Set([...written].filter((id) => contentOf(before, id) !== contentOf(after, id)));
    const errors = this.#open.length > 0 ? transition.newErrors() : [];
    const lostFiles = new Set([...edits.keys(), ...errors.map(({ file }) => file)]);
    const withdrawnFiles = new Set<string>();
    const outdated = this.#open.filter(({ previous, subjects, ids, grounds }) => {
      const files = [...previous.keys()];
      const falls =
        files.some((path) => lostFiles.has(path)) ||
        [...files, ...grounds].some((path) => withdrawnFiles.has(path)) ||
        subjects.some((id) => edited.has(id)) ||
        ids.some((id) => edited.has(id) && !after.isWhole(id));
      if (falls) for (const path of files) if (!isEngineRecord(path)) withdrawnFiles.add(path);
      return falls;
    });
    const fallen = new Set(outdated);
    this.#open = this.#open.filter((proposal) => !fallen.has(proposal));
    for (const { number, member, summary, previous } of outdated.toReversed()) {
      this.shared.impose(
        authorshipOf(member, `${WITHDRAWS}: ${number}\n`),
        `Withdraw after an edit: ${summary}`,
        previous,
        "withdrawal",
      );
    }
    return edited;
  }

  #current(path: string): Version {
    const shared = this.shared;
    const bytes = shared.versionOf(path) || !shared.field.records.get(path) ? undefined : shared.read(path);
    return shared.versionOf(path) ?? shared.parsed(path, bytes === undefined ? null : Buffer.from(bytes).toString());
  }
}

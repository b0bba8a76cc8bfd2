import type { OpenFinding } from "@fieldwork/findings/finding";
import { isSame, type Made } from "./decisions.ts";

/** A finding in the list: one that is open, or what has become of it during this visit. */
export interface Row {
  key: string;
  finding: OpenFinding;
  made?: Made;
  isOpen: boolean;
}

/** The server's list, which was `asked` for at that time, with the decisions in their findings' places. */
export function rowsOf(listed: readonly OpenFinding[], asked: number, made: readonly Made[]): Row[] {
  const done = made.filter(({ error }) => !error);
  const unseen = done.filter(({ ended = Infinity }) => ended > asked);
  // Lines that read alike share an id.
  const copies = new Map<string, number>();
  const open = listed
    .filter((finding) => !unseen.some((each) => isSame(each.finding, finding)))
    .map((finding): Row => {
      const copy = copies.get(finding.id) ?? 0;
      copies.set(finding.id, copy + 1);
      const failed = made.find((each) => each.error && isSame(each.finding, finding));
      return { key: copy === 0 ? finding.id : `${finding.id}-${copy}`, finding, made: failed, isOpen: true };
    });
  const closed = done.map((each, at): Row => ({ key: `done-${at}`, finding: each.finding, made: each, isOpen: false }));
  return [...closed, ...open].sort(({ finding: a }, { finding: b }) =>
    a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1,
  );
}

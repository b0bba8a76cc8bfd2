import { placesOfQuote } from "@fieldwork/core";
import type { OpenFinding, Side } from "@fieldwork/findings/finding";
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

/** The row that an address names: by its key, by any of its finding's ids, or by a place in a note. */
export function rowNamed(open: readonly Row[], query: URLSearchParams): Row | undefined {
  const [key, file, line, quote] = ["finding", "file", "line", "quote"].map((name) => query.get(name));
  if (key)
    return (
      open.find((row) => row.key === key) ?? open.find(({ finding }) => finding.ids.includes(key.replace(/-\d+$/, "")))
    );
  // A workspace may lie below the top of its repository, and a long quote has been cut short.
  const isThere = (side: Side): boolean =>
    `/${side.file}`.endsWith(`/${file}`) && (!line || side.line === Number(line));
  const isQuoted = (side: Side): boolean => placesOfQuote(side.quote, quote?.replace(/…$/, "") ?? "").length > 0;
  return open.find(
    ({ finding: { kind, sides } }) =>
      sides.some(isThere) && (line || kind === "conflict") && (!quote || sides.some(isQuoted)),
  );
}

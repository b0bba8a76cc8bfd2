import { compareText, placesOfQuote } from "@fieldwork/core";
import type { OpenFinding, Side } from "@fieldwork/findings/finding";
import type { Made } from "./decisions.ts";

/** A finding in the list: one that is open, or what has become of it during this visit. */
export interface Row {
  key: string;
  finding: OpenFinding;
  made?: Made;
  isOpen: boolean;
}

const keyOf = ({ id, sides }: OpenFinding): string => [id, ...sides.map(({ line }) => line)].join("-");

/** The server's list, which was `asked` for at that time, with the decisions in their findings' places. */
export function rowsOf(listed: readonly OpenFinding[], asked: number, made: readonly Made[]): Row[] {
  const done = made.filter(({ error }) => !error);
  const unseen = done.filter(({ ended = Infinity, undone }) => ended > asked && !undone);
  // Lines that read alike share an id. Each is edited by itself, and every other decision is on them all.
  const isDecided = (finding: OpenFinding): boolean =>
    unseen.some((each) =>
      "edit" in each.decision ? keyOf(each.finding) === keyOf(finding) : each.finding.id === finding.id,
    );
  const back = done.flatMap(({ finding, ended = 0, undone }) =>
    undone && ended > asked && !listed.some(({ id }) => id === finding.id) ? finding : [],
  );
  const open = [...listed, ...back]
    .filter((finding) => !isDecided(finding))
    .map((finding): Row => {
      const failed = made.find((each) => each.error && each.finding.id === finding.id);
      return {
        key: keyOf(finding),
        finding,
        made: failed,
        isOpen: true,
      };
    });
  const closed = done.map((each, at): Row => ({ key: `done-${at}`, finding: each.finding, made: each, isOpen: false }));
  return [...closed, ...open].sort(({ finding: a }, { finding: b }) => compareText(a.file, b.file) || a.line - b.line);
}

/** The row that an address names: by its key, by any of its finding's ids, or by a place in a note. */
export function rowNamed(open: readonly Row[], query: URLSearchParams): Row | undefined {
  const [key, file, line, quote] = ["finding", "file", "line", "quote"].map((name) => query.get(name));
  const [id = "", ...lines] = key?.split("-") ?? [];
  // An edit above it moves a finding's line.
  const distance = ({ finding: { sides } }: Row): number =>
    sides.reduce((sum, side, at) => sum + Math.abs(side.line - Number(lines[at] ?? 0)), 0);
  if (key) return open.filter(({ finding }) => finding.ids.includes(id)).sort((a, b) => distance(a) - distance(b))[0];
  // A workspace may lie below the top of its repository, and a long quote has been cut short.
  const isThere = (side: Side): boolean =>
    `/${side.file}`.endsWith(`/${file}`) && (!line || side.line === Number(line));
  const isQuoted = (side: Side): boolean => placesOfQuote(side.quote, quote?.replace(/…$/, "") ?? "").length > 0;
  return open.find(
    ({ finding: { kind, sides } }) =>
      sides.some(isThere) && (line || kind === "conflict") && (!quote || sides.some(isQuoted)),
  );
}

import { type Detector, fixOf, type Suspicion } from "../detector.ts";
import type { Document, Line } from "../documents/document.ts";
import { linksIn } from "../documents/links.ts";
import { statusOf } from "../documents/past.ts";
import { folderOf, joined, nameOf } from "../tree/tree.ts";
import { sole } from "../words.ts";

const IN_FORCE = /^\W*(accepted|approved|active|adopted|decided|current)\b/di;
/** The whole of the other decision, said by this one of itself. */
const SUPERSEDES =
  /^[\s>*_|-]*(?:status\W+\w+\W+)?(?:this (?:[\w-]+ ){0,2})?(?:super[sc]edes|replaces|obsoletes)\b(?! (?:parts?|some|sections?|the \w+ (?:of|in))\b)|[.,;(] *(?:(?:it|this(?: \w+)?) )?super[sc]edes\b(?! (?:parts?|some|sections?)\b)/i;

/** The decisions that a line names after this offset, by link, by file name or by number. */
function namedIn(from: Document, line: Line, offset: number, siblings: readonly Document[]): Document[] {
  const linked = linksIn(line)
    .filter(({ start }) => start > offset)
    .map(({ target }) => target.replace(/#.*/, ""));
  const rest = line.text.slice(offset).split(/\.\s|;/)[0] ?? "";
  if (/\bpart(?:ial)?ly\b|\bin part\b|\bonly\b/i.test(line.text)) return [];
  const byLink = siblings.filter(({ path }) =>
    linked.some((target) => joined(folderOf(from.path), target) === path || nameOf(path) === `${target}.md`),
  );
  if (linked.length > 0) return byLink;
  const numberOf = ({ path }: Document): number => Number(/^(?:[a-z]+[-_]?)?(\d+)/i.exec(nameOf(path))?.[1]);
  const numbers = rest.match(/(?<=(?:^\W*|\b(?:ADR|RFC|decision|record|and)\W{0,2}|, ))\d+(?![.\d]\d)/gi) ?? [];
  return numbers.flatMap(
    (number) =>
      sole(
        siblings.filter((each) => folderOf(each.path) === folderOf(from.path) && numberOf(each) === Number(number)),
      ) ?? [],
  );
}

/** A decision that another says it supersedes, and that still reads as in force. */
export const staleDecisions: Detector = ({ documents, history, tree, documentAt }) =>
  [...tree.texts]
    .flatMap(
      ([path, text]) =>
        (/\.mdx?$/.test(path) && /super[sc]edes|replaces|obsoletes/i.test(text) && documentAt(path)) || [],
    )
    .filter((newer) => IN_FORCE.test(statusOf(newer)?.value ?? "accepted"))
    .flatMap((newer) =>
      newer.lines.flatMap((claim) => {
        const match = claim.kind !== "code" && claim.kind !== "hidden" ? SUPERSEDES.exec(claim.text) : null;
        if (!match) return [];
        // In front matter, the list may follow on lines of its own.
        const following = claim.kind === "front-matter" ? newer.lines.slice(claim.number) : [];
        const items = following.slice(
          0,
          following.findIndex(({ text }) => !/^\s*- /.test(text)),
        );
        const named = [
          ...namedIn(newer, claim, match.index + match[0].length, documents),
          ...items.flatMap((item) => namedIn(newer, item, 0, documents)),
        ];
        return [...new Set(named)].flatMap((document): Suspicion[] => {
          const status = statusOf(document);
          const word = status && IN_FORCE.exec(status.value)?.[1];
          if (!status || !word || document === newer || /super[sc]eded|replaced by|obsoleted/i.test(document.text))
            return [];
          const start = status.line.text.lastIndexOf(word);
          const span = { start, end: start + word.length };
          const at = history.writtenAt(claim.text, "");
          return [
            {
              kind: "superseded",
              document,
              line: status.line,
              ...span,
              why: `${newer.path} supersedes this decision, which still reads as ${word.toLowerCase()}.`,
              at: at < 0 ? undefined : at,
              evidence: [{ file: newer.path, line: claim.number, quote: claim.text }],
              fix: fixOf(
                span,
                word === word.toUpperCase() ? "SUPERSEDED" : /^[A-Z]/.test(word) ? "Superseded" : "superseded",
                "the decision's status",
              ),
            },
          ];
        });
      }),
    );

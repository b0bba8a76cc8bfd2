import { type DriftDetector, fixOf, type Suspicion } from "../detector.ts";
import type { Document, Line } from "../documents/document.ts";
import { statusOf } from "../documents/passed-over.ts";
import { folderOf, joined, nameOf } from "../tree/tree.ts";
import { sole } from "../words.ts";

const IN_FORCE = /^\W*(accepted|approved|active|adopted|decided|current)\b/i;
const VERB = /super[sc]edes|replaces|obsoletes/i;
/** The verb, where its subject is this decision: unsaid, "this", "it" or a decision's number. */
const CLAIM = new RegExp(
  `(?:^[\\s>*_|-]*|[.,;(] *)(?:(?:it|this(?: (?!part)[\\w-]+){0,2}|[a-z]+[ -]?(\\d+)) )?(?:${VERB.source})\\b[*_:|=\\s]*`,
  "i",
);
/** One decision in a list of them: a wikilink, a link, a number after a word such as ADR, or a number or file name alone. */
const REFERENCE =
  /[\s,"'[]*?(?:and |the |decisions? )*(?:\[\[([^\]|#]+)[^\]]*\]\]|\[[^\]]*\]\(([^)#\s]+)[^)]*\)|(?:ADR|RFC|decision|record)\W{0,2}(\d+)\b|(\d+)(?:-[\w.-]+)?(?=["'\],.]|\s*$))["']?/iy;
const PARTLY = /^\W*(?:\w+ )?(?:in part|part(?:ial)?ly|only|for|regarding|where|except)\b/i;
const SAYS_SO = /(?:super[sc]eded|replaced|obsoleted)[ _-]by\W*(?!\W|n\/?a\b|none\b|nothing\b|null\b|$)/im;

const numberOf = ({ path }: Document): number => Number(/^(?:[a-z]+[-_]?)?(\d+)/i.exec(nameOf(path))?.[1]);

/** The decisions that a text begins by listing, unless it goes on to say that only some of them is meant. */
function listedIn(text: string, from: Document, documents: readonly Document[]): Document[] {
  const matches = [...text.matchAll(new RegExp(REFERENCE, "giy"))];
  if (PARTLY.test(text.slice(matches.reduce((sum, [whole]) => sum + whole.length, 0)))) return [];
  const folder = folderOf(from.path);
  return matches.flatMap(([, note, link, named, bare]) => {
    const isMeant = (each: Document): boolean =>
      note
        ? nameOf(each.path) === `${note}.md`
        : link
          ? each.path === joined(folder, link)
          : folderOf(each.path) === folder && numberOf(each) === Number(named ?? bare);
    return sole(documents.filter(isMeant)) ?? [];
  });
}

function supersededBy(newer: Document, claim: Line, documents: readonly Document[]): Document[] {
  const match = claim.kind === "text" || claim.kind === "front-matter" ? CLAIM.exec(claim.text) : null;
  if (!match || (match[1] && Number(match[1]) !== numberOf(newer))) return [];
  const rest = claim.text.slice(match.index + match[0].length);
  // The list may follow on lines of its own.
  const below = rest === "" ? newer.lines.slice(claim.number) : [];
  const end = below.findIndex(({ text }) => !/^\s*[-*] /.test(text));
  const items = below.slice(0, end < 0 ? undefined : end).map(({ text }) => text.replace(/^\s*[-*] /, ""));
  return [...new Set([rest, ...items].flatMap((text) => listedIn(text, newer, documents)))];
}

/** A decision that another says it supersedes, and that still reads as in force. */
export const staleDecisions: DriftDetector = ({ documents, history, tree, documentAt }) =>
  [...tree.texts]
    .flatMap(([path, text]) => (/\.mdx?$/.test(path) && VERB.test(text) && documentAt(path)) || [])
    .filter((newer) => IN_FORCE.test(statusOf(newer)?.value ?? "accepted"))
    .flatMap((newer) =>
      newer.lines.flatMap((claim) =>
        (VERB.test(claim.text) ? supersededBy(newer, claim, documents) : []).flatMap((document): Suspicion[] => {
          const status = statusOf(document);
          const word = status && IN_FORCE.exec(status.value)?.[1];
          if (!status || !word || document === newer || document.lines.some(({ text }) => SAYS_SO.test(text)))
            return [];
          const start = status.line.text.lastIndexOf(word);
          const span = { start, end: start + word.length };
          const at = history.writtenAt(claim.text, "");
          const next = word === word.toUpperCase() ? "SUPERSEDED" : /^[A-Z]/.test(word) ? "Superseded" : "superseded";
          return [
            {
              kind: "superseded",
              isProven: true,
              document,
              line: status.line,
              ...span,
              why: `${newer.path} supersedes this decision, which still reads as ${word.toLowerCase()}.`,
              at: at < 0 ? undefined : at,
              evidence: [{ file: newer.path, line: claim.number, quote: claim.text }],
              fix: fixOf(span, next, "the decision's status"),
            },
          ];
        }),
      ),
    );

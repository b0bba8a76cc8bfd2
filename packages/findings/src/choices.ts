import { aroundQuote } from "@fieldwork/core";
import { anchorOf, plainTitle } from "@fieldwork/drift/documents/anchors";
import { parseDocument } from "@fieldwork/drift/documents/document";
import { stemsOf } from "@fieldwork/text";
import type { Choice, OpenFinding, Side } from "./finding.ts";
import type { Documents } from "./sources/documents.ts";

const LINK_OPENING = /(!?)\[((?:[^[\]]|\[[^[\]]*\])*)\]\(\s*<?$/;
const LINK_CLOSING = /^>?(?:\s+"[^"]*")?\s*\)/;
const LONGEST_LABEL = 1000;

const MOST_HEADINGS = 100;

/** The addresses of a page's headings, spelt as GitHub does. Those that share words with the lost one come first. */
function headingsFor({ quote }: Side, page: string): NonNullable<Choice["options"]> {
  const [path, lost = ""] = quote.split("#");
  const wanted = new Set(stemsOf(lost));
  const anchors = new Map(
    parseDocument("page.md", page)
      .sections.toReversed()
      .map(({ title }) => [anchorOf(title, "github"), plainTitle(title)]),
  );
  const share = (title: string): number =>
    stemsOf(title).filter((stem) => wanted.has(stem)).length / (stemsOf(title).length + wanted.size + 1);
  return [...anchors]
    .reverse()
    .map(([anchor, label]) => ({ label, words: `${path}#${anchor}`, share: share(label) }))
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_HEADINGS)
    .map(({ label, words }) => ({ label, words }));
}

/** The ways out of a broken link that need no typing: another heading, its page without one, and its words alone. */
function waysOutOfLink(side: Side, documents: Documents): Choice[] {
  const { file, line, text, quote, page: target } = side;
  const [before, after] = aroundQuote(side);
  const choice = (key: string, label: string, to: string, did: string): Choice => ({
    ...{ key, label, side: 0 },
    offer: { file, line, from: text, to, subject: `${did} in ${file}` },
  });
  const page = target && quote.split("#")[0];
  const options = target ? headingsFor(side, documents.text(target) ?? "") : [];
  const [opening, isImage, words] = LINK_OPENING.exec(before.slice(-LONGEST_LABEL)) ?? [];
  const closing = LINK_CLOSING.exec(after)?.[0];
  const unlinked =
    opening && closing && !isImage && before.slice(0, -opening.length) + words + after.slice(closing.length);
  return [
    options.length > 0 && { key: "h", label: "Pick a heading", side: 0, options },
    page && choice("p", "Link to the page", before + page + after, "Drop a lost heading from a link"),
    unlinked && choice("l", "Unlink", unlinked, "Remove a broken link"),
  ].flatMap((each) => each || []);
}

/** What the terminal and the page offer, beside leaving a finding for later. */
export function choicesOf({ kind, sides: [first, second] }: OpenFinding, documents: Documents): Choice[] {
  if (kind === "question")
    return [
      ...(first.isGuess ? [] : [{ key: "w", label: "Answer in this line", side: 0 }]),
      { key: "a", label: "Answer in a new note", side: 0, isAnswer: true },
      { key: "s", label: "It needs no answer" },
    ];
  if (second)
    return [
      ...(second.isCode ? [] : [{ key: "a", label: "A is right", side: 1, offer: second.rewrite }]),
      { key: "b", label: "B is right", side: 0, offer: first.rewrite },
      { key: "s", label: "Both stand" },
    ];
  const { file, line, text, rewrite, isLink } = first;
  const removal = { file, line, from: text, to: null, subject: `Remove a stale line from ${file}` };
  return [
    ...(rewrite ? [{ key: "f", label: "Take the fix", side: 0, offer: rewrite }] : []),
    ...(isLink ? waysOutOfLink(first, documents) : []),
    { key: "w", label: "Write my own line", side: 0 },
    { key: "d", label: "Delete the line", side: 0, offer: removal },
    { key: "s", label: "It stands" },
  ];
}

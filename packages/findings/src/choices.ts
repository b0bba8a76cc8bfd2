import type { Choice, OpenFinding, Side } from "./finding.ts";

const LINK_OPENING = /(!?)\[((?:[^[\]]|\[[^[\]]*\])*)\]\(\s*<?$/;
const LINK_CLOSING = /^>?(?:\s+"[^"]*")?\s*\)/;
const LONGEST_LABEL = 1000;

/** The ways out of a broken link that need no new address: its page without the heading, and its words alone. */
function waysOutOfLink({ file, line, column, text, quote }: Side, why: string): Choice[] {
  const [before, after] = [text.slice(0, column - 1), text.slice(column - 1 + quote.length)];
  const choice = (key: string, label: string, to: string, did: string): Choice => ({
    ...{ key, label, side: 0 },
    offer: { file, line, from: text, to, subject: `${did} in ${file}` },
  });
  const page = why.includes(" heading #") && quote.split("#")[0];
  const [opening, isImage, words] = LINK_OPENING.exec(before.slice(-LONGEST_LABEL)) ?? [];
  const closing = LINK_CLOSING.exec(after)?.[0];
  const unlinked =
    opening && closing && !isImage && before.slice(0, -opening.length) + words + after.slice(closing.length);
  return [
    page && choice("p", "Link to the page", before + page + after, "Drop a lost heading from a link"),
    unlinked && choice("l", "Unlink", unlinked, "Remove a broken link"),
  ].flatMap((each) => each || []);
}

/** What the terminal and the page offer, beside leaving a finding for later. */
export function choicesOf({ kind, why, sides: [first, second] }: OpenFinding): Choice[] {
  if (kind === "question")
    return [
      { key: "w", label: "Write an answer", side: 0 },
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
    ...(rewrite
      ? [{ key: "f", label: "Take the fix", side: 0, offer: rewrite }]
      : isLink
        ? waysOutOfLink(first, why)
        : []),
    { key: "w", label: "Write my own line", side: 0 },
    { key: "d", label: "Delete the line", side: 0, offer: removal },
    { key: "s", label: "It stands" },
  ];
}

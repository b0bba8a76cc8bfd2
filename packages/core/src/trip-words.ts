/** Plain words for a report's headings and rows. A report never changes, so they are added as it is shown. */
const PLAIN = new Map([
  ["Invariant", "the rule that was broken"],
  ["Frozen state", "how things stood"],
  ["Response", "what was done at once"],
  ["Origin", "real, or a drill"],
  ["Subject", "what was checked"],
  ["Revision", "your commit at the time"],
  ["Occurrence", "where it happened"],
  ["Cutoff", "when"],
  ["Producer", "what noticed it"],
  ["Consumer", "what it holds back"],
  ["Snapshot commit", "a copy of the files"],
]);

export const inPlainWords = (report: string): string =>
  report
    .replace(/^---\n.*?\n---\n/s, "")
    .replace(/(?<=^## ).+|(?<=^\| )[\w ]+(?= \|)/gm, (term) =>
      PLAIN.has(term) ? `${term} (${PLAIN.get(term)})` : term,
    );

/** What people read for each step in a trip's life, in the terminal and on the page alike. */
export const TRIP_STEPS = {
  discharged: "Closed as mended",
  "discharge-failed": "Not shown to be mended",
  overruled: "Ruled a false alarm",
  answered: "Explained",
  resumed: "Work resumed",
  cancelled: "Work ended",
  dismissed: "Reminder turned off",
  "rung-failed": "Part of the response failed",
  decided: "Bore on a decision",
};

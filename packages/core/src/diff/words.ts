import { diffWordsWithSpace } from "diff";

export interface WordChange {
  op: "keep" | "add" | "remove";
  text: string;
}

/** Comparing takes time that grows with the square of the differing words. Past this many, all counts as replaced. */
const MAX_EDITS = 2000;

/** Two differences with only this between them read better as one: a space, or the dot in "1.5". */
const JOINT = /^(?:[^\S\n]+|[^\p{L}\p{N}\s])$/u;

interface Stretch {
  isSame: boolean;
  before: string;
  after: string;
}

/** What differs between two texts, by whole phrases: all that one loses, then all that it gains. */
export function wordChanges(
  before: string,
  after: string,
  { ignoreWrapping = false, maxEdits = MAX_EDITS } = {},
): WordChange[] {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: maxEdits });
  const stretches = parts
    ? parts.map(({ added, removed, value }) => ({
        isSame: !added && !removed,
        before: added ? "" : value,
        after: removed ? "" : value,
      }))
    : [{ isSame: false, before, after }];
  const isRewrapped = (each: Stretch): boolean =>
    ignoreWrapping && /^\s+$/.test(each.before) && /^\s+$/.test(each.after);
  const words = joined(joined(stretches).map((each) => ({ ...each, isSame: each.isSame || isRewrapped(each) })));
  const isJoint = ({ after: text }: Stretch, at: number): boolean =>
    at > 0 && at < words.length - 1 && JOINT.test(text);
  return joined(words.map((each, at) => ({ ...each, isSame: each.isSame && !isJoint(each, at) })))
    .flatMap((each): WordChange[] =>
      each.isSame
        ? [{ op: "keep", text: each.after }]
        : [
            { op: "remove", text: each.before },
            { op: "add", text: each.after },
          ],
    )
    .filter(({ text }) => text !== "");
}

/** Makes one stretch of neighbours that are both the same, or both different. */
function joined(stretches: readonly Stretch[]): Stretch[] {
  const result: Stretch[] = [];
  for (const each of stretches) {
    const last = result.at(-1);
    if (last?.isSame === each.isSame) {
      last.before += each.before;
      last.after += each.after;
    } else result.push({ ...each });
  }
  return result;
}

/** The old text or the new one, in the stretches that were kept and changed. */
export const sideOf = (changes: readonly WordChange[], op: "remove" | "add"): WordChange[] =>
  changes.filter((change) => change.op === "keep" || change.op === op);

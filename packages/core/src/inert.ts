/** What git or a git host acts on in a commit message. Each matches the text after which the joiner goes. */
const ACTIVE = [
  // An issue by its number, in any repository, or by its address.
  /#(?=\d)|\bG[HL]-(?=\d)|\[issue(?=:)|\/(?=(?:issues|pulls?|merge_requests|work_items|incident)\/\d)/,
  // These forms are common in prose, and act only after a closing word: a merge request, and a tracker's key.
  /\b(?:clos|fix|resolv|implement|reopen)[a-z]*(?=:? +(?:issues? +)?(?:!\d|[a-z]\w+-\d))/,
  /(?<![\w/])@(?=\w)/,
  /\[(?=(?:skip|no)[ _-][\w -]+\]|[\w -]{1,40}[ _-]skip\])|\*\*\*NO_(?=CI)/,
  // Trailers that skip checks or speak for a person, and subjects that `git rebase` folds into another commit.
  /\b(?:skip|request)-(?=checks:)|(?<=\w)-(?=(?:by|behalf-of):)|^(?:fixup|squash|amend)(?=!)/,
];

const ANY = new RegExp(ACTIVE.map(({ source }) => source).join("|"), "gim");

/** Makes users' text safe in a commit message: an invisible joiner keeps it from closing issues or skipping CI. */
export const inert = (text: string): string => text.replace(ANY, "$&\u2060");

/** A run of backticks that is longer than any in the text, so that the text cannot close it. */
export const ticksFor = (raw: string, least: number): string =>
  "`".repeat((raw.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

// No limit goes by the clock: a caller that waits for its answers may go as fast as it is served. Rate is limited by
// the backlog instead.
export const MiB = 1024 * 1024;

/** Input beyond these limits is refused early. `docs/configuration.md` lists them for users. */
export const LIMITS = {
  fileBytes: 4 * MiB,
  /** The longest line that `drift` checks. */
  checkedLineChars: 10_000,
  /** All the code that `drift` searches. */
  codeBytes: 256 * MiB,
  /** The steps given to `wires replay`. */
  traceBytes: 64 * MiB,
  /** Links in one note. Each takes far more memory than the few bytes that spell it. */
  links: 50_000,
  markdownLines: 250_000,
  markdownElements: 1_000_000,
  frontMatterChars: 256 * 1024,
  nesting: 32,
  /** Values in one front matter block once aliases are expanded. */
  yamlNodes: 100_000,
  idChars: 512,
  /** As long as a path can be. */
  referenceChars: 4096,
  requestBytes: 16 * MiB,
  canvasRequestBytes: 256 * 1024,
  /** Unanswered requests on one MCP connection, or from the canvas. */
  waitingRequests: 1000,
  chunksPerApply: 1000,
  textsPerModelCall: 4096,
  promptChars: 400_000,
  searchTerms: 64,
  /** With more notes, a search goes by words alone, and does not look for new drift. */
  embeddedNotes: 20_000,
  dispatchDepth: 8,
  /** Children that one dispatch may have running at once. */
  fanOut: 64,
  dispatchesPerRun: 256,
  /** Guidelines in one request, and remembered by one agent. */
  guidelines: 50,
  guidelineChars: 2000,
  messageChars: 32_000,
  messagesPerRun: 10_000,
  /** Agents in one conversation. */
  participants: 32,
  commitsPerDispatch: 100_000,
  writtenBytesPerDispatch: 256 * MiB,
  /** Refused requests in a row, after which a dispatch counts as flooding. */
  refusalsInARow: 1000,
  unreadReplies: 100_000,
  unreadReplyBytes: 128 * MiB,
  logBytes: 64 * MiB,
} as const;

/** Recurses at most `levels` deep, so no value can overflow the stack. */
export function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(levels - 1, item));
}

export const TOO_DEEP = `is nested deeper than ${LIMITS.nesting} levels`;
export const isTooDeep = (value: unknown): boolean => nestsDeeperThan(LIMITS.nesting, value);

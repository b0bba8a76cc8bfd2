const ACTIVE =
  /#(?=\d)|\bGH-(?=\d)|(?<![\w/])@(?=\w)|\/(?=(?:issues|pull|merge_requests)\/\d)|\[(?=(?:skip|no)[ _-]\w+\]|\w+[ _-]skip\])/gi;

/** Users' text for a commit message. An invisible joiner keeps a git host from closing an issue, calling a person or skipping its checks. */
export const inert = (text: string): string => text.replace(ACTIVE, "$&\u2060");

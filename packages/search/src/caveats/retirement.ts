import { type Body, oneLine } from "@fieldwork/core";
import { parseDocument } from "@fieldwork/drift/documents/document";
import { statusOf } from "@fieldwork/drift/documents/passed-over";

/** A note says near its top that it is retired. */
const HEAD = { chars: 4000, lines: 25 };

const ENDED = "super[sc]eded|deprecated|obsolete|retired|archived";
const STATES = `(?:part(?:ial)?ly )?(?:${ENDED}|rejected|withdrawn|replaced|abandoned)`;
const MAY_SAY_SO = new RegExp(`${STATES}|outdated|out of date|no longer`, "i");
/** A status that is one of those, or has become one. A list of the statuses that there are is none. */
const STATUS = new RegExp(`^(?!.*(?:\\|.*\\w|^\\w+, .* or ))(?:\\W*${STATES}\\b|.*\\bsuper[sc]eded by\\b)`, "i");
const LABEL = new RegExp(
  `^\\W*(?:part(?:ial)?ly )?(?:${ENDED})(?:\\W*$|[*_\\]]*(?: by |[:.!] | [-–—] )(?!\\W*(?:n/?a|none)?\\W*$))`,
  "i",
);
const IN_TITLE = new RegExp(`[[(](?:${ENDED})[\\])]`, "i");
const NOTICE = new RegExp(
  `(?:^\\W*|[.:!*] )this (?:doc(?:ument(?:ation)?)?|page|guide|article|decision|adr|note|policy|plan|design|proposal|spec) (?:is|was|has been) (?:now )?(?:${ENDED}|outdated|out of date|no longer (?:maintained|accurate|current|valid|in force))`,
  "i",
);

const isSet = (value: unknown): boolean =>
  Boolean(value) && !/^\W*(?:n\/?a|none|no|false|null|tbd)?\W*$/i.test(String(value));

/**
 * The words with which a note says that it no longer holds, wholly or in part. An agent is kept from such a note, so
 * this takes fewer hints than `drift` does to pass one over.
 */
export function retirementIn({ text = "", ...data }: Body): string | undefined {
  const keys = new Map(Object.entries(data).map(([key, value]) => [key.toLowerCase().replace("-", "_"), value]));
  const [status, successor, deprecated] = ["status", "superseded_by", "deprecated"].map((key) => keys.get(key));
  if (isSet(successor)) return `Superseded by ${successor}`;
  if (isSet(deprecated)) return deprecated === true ? "Deprecated" : `Deprecated: ${deprecated}`;
  if (typeof status === "string" && STATUS.test(oneLine(status, 300))) return status;
  const top = text.slice(0, HEAD.chars);
  if (!MAY_SAY_SO.test(top)) return undefined;
  const document = parseDocument("", top);
  const written = statusOf(document)?.value.replace(/~~.*~~|\W*\|\s*$/g, "");
  if (written && STATUS.test(written)) return written;
  const [first] = document.sections;
  return document.lines.slice(0, HEAD.lines).find(({ kind, text, section, number }) => {
    // Under any other heading, the words are about that part alone.
    const isAboutAll = !section || section === first || /^status$/i.test(section.title);
    return (
      kind === "text" && (NOTICE.test(text) || (isAboutAll && (number === section?.line ? IN_TITLE : LABEL).test(text)))
    );
  })?.text;
}

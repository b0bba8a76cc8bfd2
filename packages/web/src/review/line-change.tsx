import { type HunkLine, SIGNS } from "@fieldwork/core/diff/hunks";
import { markedLines } from "@fieldwork/core/diff/line-parts";
import type { JSX } from "preact";

const TAGS = { keep: "span", add: "ins", remove: "del" } as const;

/** One line of a diff, with its sign and its changed words marked. */
export function DiffLine({ op, before, after, parts, isNumbered }: HunkLine & { isNumbered?: boolean }): JSX.Element {
  const Tag = TAGS[op];
  return (
    <Tag class="diff-line">
      {isNumbered &&
        [before, after].map((number, at) => (
          <span key={at} class="line-number">
            {number}
          </span>
        ))}
      <span class="sign">{SIGNS[op]} </span>
      <span>
        {parts.map(({ text, is }, at) =>
          is ? (
            <span key={at} class={`is-${is}`}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </span>
    </Tag>
  );
}

/** A line and what replaces it. Either may be several lines, or empty for none. */
export function LineChange({ before, after }: { before: string; after: string }): JSX.Element {
  const linesOf = (text: string): string[] => (text === "" ? [] : text.split(/\r?\n/));
  const { removed, added } = markedLines(linesOf(before), linesOf(after));
  return (
    <div class="line-change">
      {removed.map((parts, at) => (
        <DiffLine key={`-${at}`} op="remove" parts={parts} />
      ))}
      {added.map((parts, at) => (
        <DiffLine key={`+${at}`} op="add" parts={parts} />
      ))}
    </div>
  );
}

import type { ShownDrift } from "@fieldwork/review/fixes";
import type { JSX } from "preact";

function Line({ finding: { text, quote, fix } }: { finding: ShownDrift }): JSX.Element {
  const at = text.indexOf(quote);
  const marked = at < 0 ? text : [text.slice(0, at), <mark key="stale">{quote}</mark>, text.slice(at + quote.length)];
  return fix ? (
    <pre>
      <del>- {marked}</del>
      <ins>+ {fix.text}</ins>
    </pre>
  ) : (
    <pre>{marked}</pre>
  );
}

/** A line that no longer holds, with its fix and the proof. `isRepeat` says that the line has been shown already. */
export function DriftLine({ finding, isRepeat }: { finding: ShownDrift; isRepeat: boolean }): JSX.Element {
  const { file, line, quote, why, since, cause, evidence } = finding;
  return (
    <div class="stale">
      {!isRepeat && <code>{`${file}:${line}`}</code>}
      {!isRepeat && <Line finding={finding} />}
      <p>
        {!why.includes(quote) && `“${quote}”: `}
        {why}
      </p>
      {since && (
        <p class="faint">
          Since <code>{since.slice(0, 8)}</code>
          {cause && ` (${cause.date}) ${cause.subject}`}
        </p>
      )}
      {evidence.map((each, at) => (
        <p key={at} class="faint">
          Evidence: <code>{each.line ? `${each.file}:${each.line}` : each.file}</code>
          {each.quote && `: ${each.quote}`}
        </p>
      ))}
    </div>
  );
}

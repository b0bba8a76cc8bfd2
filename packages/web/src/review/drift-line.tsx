import { groupBy, placeOf } from "@fieldwork/core";
import type { ShownDrift } from "@fieldwork/review/fixes";
import type { JSX } from "preact";
import { LineChange } from "./line-change.tsx";

function Line({ finding: { text, quote, fix } }: { finding: ShownDrift }): JSX.Element {
  if (fix) return <LineChange before={text} after={fix.text} />;
  const at = text.indexOf(quote);
  return (
    <pre>{at < 0 ? text : [text.slice(0, at), <mark key="stale">{quote}</mark>, text.slice(at + quote.length)]}</pre>
  );
}

function Proof({ finding: { quote, why, since, cause, evidence } }: { finding: ShownDrift }): JSX.Element {
  return (
    <>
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
          Evidence: <code>{placeOf(each)}</code>
          {each.quote && `: ${each.quote}`}
        </p>
      ))}
    </>
  );
}

/** Lines that no longer hold. Each is shown once, with its fix and then the proof of every finding on it. */
export function DriftLines({
  findings,
  sameFixAs,
}: {
  findings: readonly ShownDrift[];
  sameFixAs?: number;
}): JSX.Element {
  return (
    <>
      {[...groupBy(findings, placeOf)].map(([place, shared]) => {
        const finding = shared.find(({ fix }) => fix) ?? shared[0];
        return (
          <div key={place} class="stale">
            <code>{place}</code>
            {sameFixAs ? (
              <p class="faint">The fix shown with finding {sameFixAs} mends this too.</p>
            ) : (
              finding && <Line finding={finding} />
            )}
            {shared.map((each, at) => (
              <Proof key={at} finding={each} />
            ))}
          </div>
        );
      })}
    </>
  );
}

import type { Health } from "@fieldwork/canvas/health";
import type { JSX } from "preact";
import { counted, percent } from "../format.ts";
import { linkTo } from "../route.ts";
import { Panel } from "./panel.tsx";

export function Policies({ health: { policies } }: { health: Health }): JSX.Element {
  return (
    <Panel
      title="Policies waiting for approval"
      count={policies.waiting.length}
      empty="None. A policy that an agent proposes binds nobody until a person approves it."
    >
      {policies.waiting.map(({ file, change, statement, run }) => (
        <div key={`${run} ${file}`} class="entry">
          <header>
            <strong>{file}</strong>
            <span class="tag">{change}</span>
            {run && (
              <small>
                <a href={linkTo("review", { run })}>Review</a>
              </small>
            )}
          </header>
          <p>{statement}</p>
          <code>fieldwork policy approve {run ?? (/^[\w./-]+$/.test(file) ? file : "<file>")}</code>
        </div>
      ))}
    </Panel>
  );
}

export function Patterns({ health: { patterns, due } }: { health: Health }): JSX.Element {
  const mostUsedFirst = patterns.toSorted((a, b) => b.record.uses - a.record.uses);
  return (
    <Panel
      title="Patterns"
      count={patterns.length}
      empty="There is no pattern yet. `fieldwork pattern import --starter` brings some."
    >
      {mostUsedFirst.map(({ name, description, status, record: { uses, successes, failures, rate, interval } }) => {
        const [low, high] = interval;
        const owed = due.find((each) => each.patterns.includes(name));
        return (
          <a key={name} class="entry" title={description} href={linkTo("field", { chunk: `patterns/${name}` })}>
            <header>
              <strong>{name}</strong>
              {status !== "active" && <span class="tag">{status}</span>}
              {owed && <span class="tag">due for {owed.kind}</span>}
              <small>
                {rate === null
                  ? uses === 0
                    ? "not used yet"
                    : `${counted(uses, "use")}, none judged`
                  : `${successes} of ${successes + failures} succeeded, likely ${percent(low)} to ${percent(high)}`}
              </small>
              {rate !== null && (
                <div class="meter">
                  <i style={{ marginLeft: percent(low), width: percent(high - low) }} />
                </div>
              )}
            </header>
          </a>
        );
      })}
    </Panel>
  );
}

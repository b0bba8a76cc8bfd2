import type { Health } from "@fieldwork/canvas/health";
import { shellWord } from "@fieldwork/core";
import type { JSX } from "preact";
import { Command } from "../components/command.tsx";
import { Failure, Message } from "../components/notices.tsx";
import { counted, percent } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkTo } from "../route.ts";
import { Panel } from "./panel.tsx";

export function Policies({ inForce }: { inForce: number }): JSX.Element {
  const { data: waiting, error } = useRead("policies", {}, ["refs", "field"]);
  return (
    <Panel
      title="Policies waiting for approval"
      about={`A policy is a rule for agents, and binds nobody until a person approves it. In force now: ${inForce}.`}
      count={waiting?.length ?? 0}
      empty={waiting ? "None is waiting." : error ? undefined : "Checking…"}
    >
      <Failure error={error} />
      {waiting?.map(({ file, change, statement, run, refusal }) => (
        <div key={`${run} ${file}`} class="entry">
          <header>
            <strong>{file}</strong>
            <span class="tag">{change}</span>
            {run && (
              <small>
                <a href={linkTo("review", { run })}>{refusal ? "Review or reject" : "Review"}</a>
              </small>
            )}
          </header>
          <p>{statement}</p>
          {refusal ? (
            <p class="caution">
              <strong>It cannot be approved as it is:</strong> <Message text={`${refusal.reason} ${refusal.hint}`} />
            </p>
          ) : (
            <Command text={`fieldwork policy approve ${shellWord(run ?? file)}`} />
          )}
        </div>
      ))}
    </Panel>
  );
}

const DUE = { graduation: "proven enough to become a policy", retirement: "fails too often to keep" };

export function Patterns({ health: { patterns, due } }: { health: Health }): JSX.Element {
  const mostUsedFirst = patterns.toSorted((a, b) => b.record.uses - a.record.uses);
  return (
    <Panel
      title="Patterns"
      about="Written ways to do a task, which agents follow. One succeeds when you accept its work."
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
              {owed && <span class="tag">{DUE[owed.kind]}</span>}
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

import type { Lane } from "@fieldwork/canvas/lanes";
import { inWords } from "@fieldwork/core";
import type { JSX } from "preact";
import { colourOfKind, colourOfType } from "../colours.ts";
import { AnswerButton } from "../components/answer-button.tsx";
import { scopeName } from "../format.ts";
import { linkTo } from "../route.ts";

const REPLIES = { refusal: "It refused", question: "It asked", escalation: "It left this to you" };

interface Props {
  lane: Lane;
  run: string;
  canAnswer: boolean;
  onMore(): void;
}

export function LaneColumn({ lane, run, canAnswer, onMore }: Props): JSX.Element {
  const { id, invocable, status, reason, reply, told, total, beats } = lane;
  const name = id.slice(run.length + 1) || invocable;
  return (
    <section class="lane" aria-label={name}>
      <header>
        <h2>{name}</h2>
        <span class={`status ${status}`}>{inWords(status)}</span>
        <small>{total}</small>
      </header>
      <div class="beats" role="log">
        {reason && <p class="faint">{status === "cancelled" ? `It ${reason}.` : "The cause is shown above."}</p>}
        {told && <p>{told}</p>}
        {reply && (
          <p class="warning">
            {REPLIES[reply.kind]}: {reply.text}
          </p>
        )}
        {total === 0 && !reason && !reply && !told && (
          <p class="faint">
            {{ running: "Reading the field…", pending: "Waiting for its turn." }[String(status)] ??
              "It found nothing to add."}
          </p>
        )}
        {beats.map(({ number, kind, type, text, born, about, time, answered }) => (
          <article key={number} class="beat" style={{ "--colour": type ? colourOfType(type) : colourOfKind(kind) }}>
            <header>
              <span class="kind">{kind === "topic" ? "question" : type ? scopeName(type) : inWords(kind)}</span>
              <time>{new Date(1000 * time).toLocaleTimeString()}</time>
            </header>
            <p>{born ? <a href={linkTo("field", { run, chunk: born })}>{text}</a> : text}</p>
            <div class="chips">
              {about.map(({ id: chunk, title }) => (
                <a key={chunk} class="chip" href={linkTo("field", { run, chunk })}>
                  <span>{title}</span>
                </a>
              ))}
              {kind === "question" &&
                born &&
                (answered ? (
                  <span class="tag good">answered</span>
                ) : (
                  canAnswer && <AnswerButton question={born} text={text} run={run} />
                ))}
            </div>
          </article>
        ))}
        {total > beats.length && (
          <button type="button" class="small" onClick={onMore}>
            Show earlier ones ({total - beats.length})
          </button>
        )}
      </div>
    </section>
  );
}

import { aroundQuote, placeOf } from "@fieldwork/core";
import type { OpenFinding, Side } from "@fieldwork/findings/finding";
import type { ComponentChildren, JSX } from "preact";
import { linkTo } from "../route.ts";

const CONTEXT_CHARS = 160;

export const KINDS: Record<OpenFinding["kind"], string> = {
  stale: "stale line",
  conflict: "conflict",
  question: "question",
};

/** A passage among the other words of its lines. */
function Passage({ side }: { side: Side }): JSX.Element {
  const [indented, after] = aroundQuote(side);
  const before = indented.trimStart();
  return (
    <blockquote>
      {before.length > CONTEXT_CHARS ? `…${before.slice(-CONTEXT_CHARS).replace(/^\S*\s/, "")}` : before}
      <mark>{side.quote}</mark>
      {after.length > CONTEXT_CHARS ? `${after.slice(0, CONTEXT_CHARS).replace(/\s\S*$/, "")}…` : after}
    </blockquote>
  );
}

function Proof({ finding: { since, evidence, run } }: { finding: OpenFinding }): JSX.Element {
  return (
    <ul class="proof faint">
      {since && (
        <li>
          Since <code>{since.commit.slice(0, 7)}</code> {since.date} {since.subject}
        </li>
      )}
      {evidence
        .filter(({ line, quote }) => line ?? quote)
        .map((each, at) => (
          <li key={at}>
            <code>{placeOf(each)}</code> {each.quote && `${each.line ? "says" : "had"} “${each.quote}”`}
          </li>
        ))}
      {run && (
        <li>
          <small>
            Found by <a href={linkTo("review", { run })}>run {run}</a>
          </small>
        </li>
      )}
    </ul>
  );
}

/** What is wrong, where, and how we know. */
export function Card({ finding, children }: { finding: OpenFinding; children?: ComponentChildren }): JSX.Element {
  const { kind, why, question, sides } = finding;
  return (
    <>
      <header>
        <span class="kind">{KINDS[kind]}</span>
        <small>line {finding.line}</small>
      </header>
      <h3>{question?.text ?? (why || "Somebody marked these two as in conflict.")}</h3>
      {/* A fix shows the line as a diff. */}
      {(kind === "stale" && sides[0].rewrite ? [] : sides).map((side, at) => (
        <figure key={at} class={kind === "stale" || side.isCode ? "source" : ""}>
          {kind === "conflict" && (
            <figcaption>
              <strong>{"AB"[at]}</strong> <code>{placeOf(side)}</code>
            </figcaption>
          )}
          <Passage side={side} />
        </figure>
      ))}
      <Proof finding={finding} />
      {children}
    </>
  );
}

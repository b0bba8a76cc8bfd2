import type { StateChoice } from "@fieldwork/canvas/canvas";
import type { ReadChunk, ReadPlacement } from "@fieldwork/canvas/reading";
import { QUESTION, tailOf } from "@fieldwork/core";
import type { LogEntry } from "@fieldwork/review/log/log";
import type { JSX } from "preact";
import { AnswerButton } from "../components/answer-button.tsx";
import { Markdown } from "../components/markdown.tsx";
import { Failure } from "../components/notices.tsx";
import { formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkWith } from "../route.ts";

const DIRECTED = new Map([
  ["link", ["links to", "linked from"]],
  ["question", ["asks about", "question"]],
  ["answer", ["answers", "answer"]],
  ["follows", ["builds on", "built on by"]],
  ["relates", ["is about", "related"]],
  ["instance", ["is in", "member"]],
]);

interface Props {
  id: string;
  choice: StateChoice;
  scopes: string[];
  colour: string | undefined;
  fold: { isFolded: boolean; toggle(): void } | undefined;
}

export function ChunkPanel({ id, choice, scopes, colour, fold }: Props): JSX.Element {
  const { data: chunk, error } = useRead("chunk", { ...choice, id }, choice.run ? ["field", "live"] : ["field"]);
  return (
    <aside class="reader" aria-label="Chunk">
      <header>
        <i class="dot" style={{ color: colour }} />
        <span class="path">{chunk?.proposed ? "Proposed, and not yet accepted" : (chunk?.file ?? id)}</span>
        <a class="close" href={linkWith({ chunk: undefined })} aria-label="Close">
          ×
        </a>
      </header>
      <Failure error={error} />
      {chunk && (
        <>
          {!chunk.proposed && !choice.at && <Caveats key={id} id={id} />}
          <Text chunk={chunk} />
          <div class="actions">
            {!choice.at && chunk.placements.some(({ scope_id }) => scope_id === QUESTION) && (
              <AnswerButton question={id} text={chunk.body.text ?? ""} run={choice.run} />
            )}
            {fold && (
              <button type="button" class="small" onClick={fold.toggle}>
                {fold.isFolded ? "Unfold" : "Fold"}
              </button>
            )}
            {chunk.placements.some(({ scope_id }) => scope_id === id) && !scopes.includes(id) && (
              <a class="button small" href={linkWith({ scope: [...scopes, id] })}>
                Add as a scope
              </a>
            )}
          </div>
          <Placements chunk={chunk} scopes={scopes} />
          {!chunk.proposed && <History id={id} at={choice.at} />}
        </>
      )}
    </aside>
  );
}

function Text({ chunk: { title, name, body, spec, placements } }: { chunk: ReadChunk }): JSX.Element {
  const { text = "", ...keys } = body;
  const data = Object.entries({ ...keys, ...(Object.keys(spec).length > 0 && { spec }) });
  const resolve = (target: string): string | undefined => {
    const link = placements.find(({ kind, other }) => kind === "link" && tailOf(other.id) === tailOf(target));
    return link && linkWith({ chunk: link.other.id });
  };
  // The title is left out when the text already opens with it.
  const isHeaded = /^\s*#/.test(text) || (keys.title === undefined && title !== name);
  return (
    <>
      {!isHeaded && <h1>{title}</h1>}
      <Markdown text={text} resolve={resolve} />
      {data.length > 0 && (
        <dl class="data">
          {data.map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>{typeof value === "string" ? value : JSON.stringify(value)}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}

/** Labels a placement from the side of the chunk `id`. */
function relationOf({ type, kind, chunk_id, closed }: ReadPlacement, id: string): string {
  if (closed) return "closed tension";
  const [out, back] = DIRECTED.get(kind ?? type) ?? [kind, kind];
  return (chunk_id === id ? out : back) ?? type;
}

function Placements({ chunk: { id, placements, more }, scopes }: { chunk: ReadChunk; scopes: string[] }): JSX.Element {
  const homes = placements.filter(({ type, chunk_id }) => type === "instance" && chunk_id === id);
  const isTense = ({ kind, closed }: ReadPlacement): boolean => kind === "tension" && !closed;
  const ties = placements
    .filter((each) => !homes.includes(each))
    .sort((a, b) => Number(isTense(b)) - Number(isTense(a)));
  return (
    <section aria-label="Placements">
      <h2>Placements</h2>
      {placements.length === 0 && <p class="faint">It is placed on nothing, and nothing on it.</p>}
      <div class="chips">
        {homes.map(({ scope_id, other, seq }) => (
          <a
            key={scope_id}
            class="chip"
            title="Add this scope"
            href={linkWith({ scope: [...new Set([...scopes, scope_id])] })}
          >
            in {other.title}
            {seq !== undefined && <small>{seq}</small>}
          </a>
        ))}
      </div>
      {ties.map((placement) => {
        const { type, kind, other, why, quotes = [], chunk_id, proposed } = placement;
        const ordered = chunk_id === id ? quotes : quotes.toReversed();
        return (
          <div key={`${chunk_id} ${other.id} ${type} ${kind}`} class={isTense(placement) ? "tie tense" : "tie"}>
            <span class="kind">{relationOf(placement, id)}</span>
            {proposed && <span class="tag">proposed</span>}
            <a href={linkWith({ chunk: other.id })}>{other.title}</a>
            {why && type === "relates" && <p>{why}</p>}
            {kind === "tension" && ordered.map((quote) => <blockquote key={quote}>{quote}</blockquote>)}
          </div>
        );
      })}
      {more > 0 && <p class="faint">And {more} more. Add it as a scope to see them all.</p>}
    </section>
  );
}

function describeEntry(entry: LogEntry): string {
  if ("placement" in entry) {
    const { kind, type, scope_id } = entry.placement;
    return `${entry.action} ${entry.id} on ${scope_id} (${kind ?? type})`;
  }
  if (entry.action === "edited") return `edited ${entry.keys.join(", ")}`;
  return entry.action === "moved" ? `moved from ${entry.from}` : `${entry.action} ${entry.id}`;
}

function Caveats({ id }: { id: string }): JSX.Element {
  const { data } = useRead("caveats", { id }, ["field", "refs"]);
  return (
    <>
      {data?.lines.map((line) => (
        <p key={line} class="caution" role="note">
          {line}
        </p>
      ))}
    </>
  );
}

function History({ id, at }: { id: string; at: string | undefined }): JSX.Element {
  const { data, error } = useRead("history", { id, at }, ["refs"]);
  return (
    <section aria-label="History">
      <h2>History</h2>
      <Failure error={error} />
      {data?.entries.length === 0 && <p class="faint">Nothing of it has been committed yet.</p>}
      <ol class="history">
        {data?.entries.map((entry, rank) => (
          <li key={rank}>
            <strong>{"person" in entry.by ? entry.by.person : entry.by.invocable}</strong> {describeEntry(entry)}
            <a href={linkWith({ at: entry.commit.slice(0, 12) })} title="Show the field as it was then">
              {formatTime(entry.time)} · {entry.message.split("\n")[0]}
            </a>
          </li>
        ))}
      </ol>
      {data?.more && (
        <p class="faint">
          <code>fieldwork log {id}</code> has the rest.
        </p>
      )}
    </section>
  );
}

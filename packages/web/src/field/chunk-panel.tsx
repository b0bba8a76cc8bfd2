import type { StateChoice } from "@fieldwork/canvas/canvas";
import type { ReadChunk } from "@fieldwork/canvas/reading";
import { placesOfQuote, QUESTION } from "@fieldwork/core";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { AnswerButton } from "../components/answer-button.tsx";
import { Markdown } from "../components/markdown.tsx";
import type { Resolve } from "../components/markdown-render.ts";
import { Failure } from "../components/notices.tsx";
import { useRead } from "../hooks.ts";
import { linkTo, linkWith, replaceQuery } from "../route.ts";
import { Caveats } from "./caveats.tsx";
import { History } from "./history.tsx";
import { chunkLink, NO_RUN, reading, type Spot } from "./links.ts";
import { OpenTensions, Placements } from "./placements.tsx";

interface Props {
  id: string;
  spot: Spot;
  choice: StateChoice;
  scopes: string[];
  colour: string;
  fold: { isFolded: boolean; toggle(): void } | undefined;
}

export function ChunkPanel({ id, spot, choice, scopes, colour, fold }: Props): JSX.Element {
  const { data, error } = useRead("chunk", { ...choice, id }, choice.run ? ["field", "live"] : ["field"]);
  // For a note that has moved, the server answers with the id that it has in this state.
  useLayoutEffect(() => {
    if (data && data.id !== id) replaceQuery({ chunk: data.id });
  }, [data]);
  const chunk = data?.id === id ? data : undefined;
  return (
    // biome-ignore lint/a11y: the clicks are those of the links inside, which the keyboard also makes.
    <aside class="reader" aria-label="Note" onClick={returnToPassage}>
      <header>
        <i class="dot" style={{ color: colour }} />
        <span class="path">{chunk?.proposed ? "Proposed, and not yet accepted" : (chunk?.file ?? id)}</span>
        <a class="close" href={chunkLink()} aria-label="Close">
          ×
        </a>
      </header>
      <Failure error={error} />
      {chunk && (
        <>
          {chunk.isEdited && (
            <p class="caution" role="note">
              This is the text as a run proposes it, and not the one in your files.{" "}
              <a href={linkWith({ run: NO_RUN })}>Show yours</a>, or{" "}
              <a href={linkTo("review", { run: choice.run })}>review the run</a>.
            </p>
          )}
          {!chunk.proposed && !choice.at && <Caveats id={id} file={chunk.file} shownRun={choice.run} />}
          <OpenTensions chunk={chunk} />
          <Text chunk={chunk} spot={spot} state={JSON.stringify([choice, scopes])} />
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
                Add as a filter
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

/** A link to the passage that is highlighted already changes no address, so nothing else would scroll to it. */
function returnToPassage({ target, currentTarget }: MouseEvent & { currentTarget: HTMLElement }): void {
  if (target instanceof Element && target.closest("a")?.href === location.href)
    currentTarget.querySelector(".prose :is(mark, .marked)")?.scrollIntoView({ block: "center" });
}

/** `state` changes when the links in the text must. They leave the search behind, so that typing renders no text again. */
function Text({ chunk, spot, state }: { chunk: ReadChunk; spot: Spot; state: string }): JSX.Element {
  const { id, title, name, body, spec, links, linesAbove } = chunk;
  const { text = "", ...keys } = body;
  const data = Object.entries({ ...keys, ...(Object.keys(spec).length > 0 && { spec }) });
  const resolve = useMemo(
    (): Resolve =>
      (target, { isWiki, section }) => {
        const to = target ? links.find((link) => link.target === target && link.isWiki === isWiki)?.id : id;
        return to && linkWith({ ...reading(to, { section }), q: undefined });
      },
    [chunk, state],
  );
  const { quote = "", section } = spot;
  const line = spot.line === undefined ? undefined : spot.line - linesAbove;
  const mark = quote || line !== undefined ? { quote, line } : undefined;
  const isGone = useMemo(() => quote !== "" && placesOfQuote(text, quote).length === 0, [text, quote]);
  // The title is left out when the text already opens with it.
  const isHeaded = /^\s*#/.test(text) || (keys.title === undefined && title !== name);
  return (
    <>
      {isGone && (
        <p class="caution" role="note">
          The text does not hold these words as they were quoted: “{quote}”
        </p>
      )}
      {!isHeaded && <h1>{title}</h1>}
      <Markdown {...{ text, resolve, mark, section }} />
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

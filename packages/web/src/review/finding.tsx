import type { QuoteInContext } from "@fieldwork/canvas/passages";
import { inWords, placeOf } from "@fieldwork/core";
import type { Card } from "@fieldwork/operations/canvas/review-sheet";
import type { ComponentChildren, JSX } from "preact";
import { colourOfKind } from "../colours.ts";
import { PlacementChanges } from "./changes.tsx";
import { DriftLines } from "./drift-line.tsx";
import { FileEdits } from "./file-edits.tsx";

interface Props {
  card: Card;
  /** A link to a chunk, at a passage if one is quoted. A page that stands alone has none. */
  linkOf?(id: string, quote?: string): string;
  state?: string;
  /** What has become of it, or what the reviewer can do with it. */
  children?: ComponentChildren;
}

function Quoted({ passage, link }: { passage: QuoteInContext; link: string | undefined }): JSX.Element {
  const { id, title, file = id, line, quote, before, after, as } = passage;
  return (
    <figure>
      <figcaption>
        {as && <span class="tag">{as}</span>}
        <a href={link}>{title}</a>
        <small>
          <a href={link}>{placeOf({ file, line })}</a>
        </small>
      </figcaption>
      <blockquote>
        {before}
        {quote && <mark>{quote}</mark>}
        {after}
      </blockquote>
    </figure>
  );
}

export function Finding({ card, linkOf, state = "", children }: Props): JSX.Element {
  const { number, kind, headline, why, author, score, passages, edits, placements, needs, drift } = card;
  const origin = [author, score?.toFixed(2), needs.length > 0 && `needs ${needs.join(", ")}`].filter(Boolean);
  return (
    <article
      id={`finding-${number}`}
      class={`finding ${state}`}
      aria-label={`Finding ${number}`}
      tabIndex={-1}
      style={{ "--colour": colourOfKind(kind) }}
    >
      <header>
        <span class="number">{number}</span>
        <span class="kind">{inWords(kind)}</span>
        <small>{origin.join(" · ")}</small>
        {children}
      </header>
      {(!drift || kind === "fix") && <h3>{headline}</h3>}
      {drift && <DriftLines findings={drift} sameFixAs={card.same_fix_as} />}
      {!drift && why && why !== headline && <p class="faint">{why}</p>}
      {passages.length > 0 && (
        <div class="passages">
          {passages.map((passage, at) => (
            <Quoted key={at} passage={passage} link={linkOf?.(passage.id, passage.quote)} />
          ))}
        </div>
      )}
      {edits && <FileEdits files={edits} />}
      {placements && <PlacementChanges placements={placements} />}
    </article>
  );
}

import type { ReadChunk, ReadPlacement } from "@fieldwork/canvas/reading";
import { placeOf } from "@fieldwork/core";
import type { JSX } from "preact";
import { SettleLink } from "../findings/settle-link.tsx";
import { linkWith } from "../route.ts";
import { chunkLink } from "./links.ts";
import { relationOf } from "./relations.ts";

const isTense = ({ kind, closed }: ReadPlacement): boolean => kind === "tension" && !closed;

/** More than this many would push the text out of sight. */
const TENSIONS_UNFOLDED = 2;

export function OpenTensions({ chunk: { placements, file } }: { chunk: ReadChunk }): JSX.Element | null {
  const tensions = placements.filter(isTense);
  if (tensions.length === 0) return null;
  return (
    <details aria-label="Open conflicts" open={tensions.length <= TENSIONS_UNFOLDED}>
      <summary>
        <h2>
          Open conflicts <small>{tensions.length}</small>
        </h2>
      </summary>
      <Ties placements={tensions} file={file} />
    </details>
  );
}

export function Placements({
  chunk: { placements, more },
  scopes,
}: {
  chunk: ReadChunk;
  scopes: string[];
}): JSX.Element {
  const homes = placements.filter(({ type, own }) => type === "instance" && own);
  return (
    <section aria-label="Links">
      <h2>Links</h2>
      {placements.length === 0 && <p class="faint">It has no links.</p>}
      <div class="chips">
        {homes.map(({ scope_id, other, seq }) => (
          <a
            key={scope_id}
            class="chip"
            title="Add as a filter"
            href={linkWith({ scope: [...new Set([...scopes, scope_id])] })}
          >
            in {other.title}
            {seq !== undefined && <small>{seq}</small>}
          </a>
        ))}
      </div>
      <Ties placements={placements.filter((each) => !homes.includes(each) && !isTense(each))} />
      {more > 0 && <p class="faint">And {more} more. Add it as a filter to see them all.</p>}
    </section>
  );
}

function Ties({ placements, file }: { placements: ReadPlacement[]; file?: string }): JSX.Element {
  return (
    <>
      {placements.map((placement) => {
        const { chunk_id, scope_id, type, kind, other, own, why, passages, proposed, closed } = placement;
        return (
          <div key={`${chunk_id} ${scope_id} ${type} ${kind}`} class={isTense(placement) ? "tie tense" : "tie"}>
            <span class="kind">{closed ? "closed conflict" : relationOf(placement, own)}</span>
            {proposed && <span class="tag">proposed</span>}
            <a href={chunkLink(other.id)}>{other.title}</a>
            {why && type === "relates" && <p>{why}</p>}
            {passages.map(({ id, quote, file, line }) => (
              <a key={`${id} ${quote}`} class="passage" href={chunkLink(id, { quote, line })}>
                <blockquote>{quote}</blockquote>
                <small>{file && placeOf({ file, line })}</small>
              </a>
            ))}
            {isTense(placement) && <SettleLink file={passages[0]?.file ?? file} quote={passages[1]?.quote} />}
          </div>
        );
      })}
    </>
  );
}

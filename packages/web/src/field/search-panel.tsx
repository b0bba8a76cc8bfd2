import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import type { Narrowed } from "@fieldwork/canvas/reading";
import { compareText, parentOf } from "@fieldwork/core";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { scopeName } from "../format.ts";
import { type ChunkTypes, colourOf, type Dots } from "../graph/model.ts";
import { useKeys } from "../hooks.ts";
import { linkWith, replaceQuery } from "../route.ts";
import { FolderTree } from "./folder-tree.tsx";
import { type Folder, type Folders, notesIn } from "./folders.ts";
import type { Hits } from "./hits.ts";
import { chunkLink, reading } from "./links.ts";
import { SearchBox } from "./search-box.tsx";

interface Props {
  dots: Dots;
  chunkTypes: ChunkTypes;
  folders: Folders;
  folder: Folder;
  scopes: string[];
  further: Narrowed["further"];
  text: string;
  hits: Hits | undefined;
  chosen: string | undefined;
}

const PAGE = 40;
const TYPES_SHOWN = 10;
/** More than this many would push the folders out of sight. */
const TENSIONS_UNFOLDED = 3;

/** The ways to a note: search, scopes, tensions and folders. */
export function SearchPanel(props: Props): JSX.Element {
  const { dots, chunkTypes, folders, folder, text, hits, chosen } = props;
  const step = (by: number): void => {
    const listed = hits?.notes ?? notesIn(chosen === undefined ? folder : folders.top);
    const at = Math.max(0, Math.min(listed.length - 1, listed.findIndex(({ id }) => id === chosen) + by));
    replaceQuery(reading(listed[at]?.id));
  };
  useKeys({ j: () => step(1), k: () => step(-1) });
  // Enter may come before the results of what was typed.
  const [entered, setEntered] = useState<string>();
  useLayoutEffect(() => {
    if (entered !== text || hits?.isPending) return;
    setEntered(undefined);
    if (hits?.notes[0]) replaceQuery(reading(hits.notes[0].id));
  }, [entered, text, hits]);
  return (
    <aside class="side finder" aria-label="Find">
      <SearchBox text={text} onEnter={setEntered} />
      <div key={text} class="scroll">
        <Scopes {...props} />
        {hits ? (
          <Results {...{ hits, chunkTypes, chosen }} />
        ) : (
          <>
            <Tensions {...{ dots, folders }} />
            {folders.top.count > 0 && <FolderTree {...{ folders, chunkTypes, chosen }} current={folder.id} />}
          </>
        )}
      </div>
    </aside>
  );
}

function Scopes({ dots, chunkTypes, folders, scopes, further, hits }: Props): JSX.Element {
  const types = useMemo(() => {
    const sizes = new Map<string, number>();
    for (const id of folders.homes.keys()) {
      const type = chunkTypes.of.get(id) ?? id;
      if (type !== id && !folders.byId.has(type)) sizes.set(type, (sizes.get(type) ?? 0) + 1);
    }
    return [...sizes].sort(([a, first], [b, second]) => second - first || compareText(a, b)).slice(0, TYPES_SHOWN);
  }, [folders]);
  const offered = [...new Map([...types, ...further.map(({ id, shared }) => [id, shared] as const)])].filter(
    ([id]) => !scopes.includes(id) && !folders.byId.has(id),
  );
  const nameOf = (id: string): string => (!dots.get(id)?.folder && dots.get(id)?.title) || scopeName(id);
  return (
    <>
      {scopes.length > 0 && (
        <nav class="chips" aria-label="Filters">
          {scopes.map((id) => (
            <a
              key={id}
              class="chip on"
              aria-label={`Remove the filter ${nameOf(id)}`}
              href={linkWith({ scope: scopes.filter((each) => each !== id) })}
            >
              {nameOf(id)} ×
            </a>
          ))}
        </nav>
      )}
      {!hits && offered.length > 0 && (
        <nav aria-label="Narrow">
          <h2>Narrow by type</h2>
          <div class="chips">
            {offered.map(([id, size]) => (
              <a key={id} class="chip" href={linkWith({ scope: [...scopes, id] })}>
                {chunkTypes.colours.has(id) && <i class="dot" style={{ color: chunkTypes.colours.get(id) }} />}
                <span>{nameOf(id)}</span> <small>{size}</small>
              </a>
            ))}
          </div>
        </nav>
      )}
    </>
  );
}

function Results({ hits, chunkTypes, chosen }: Pick<Props, "chunkTypes" | "chosen"> & { hits: Hits }): JSX.Element {
  const { notes, isPartial, isPending } = hits;
  const [asked, setAsked] = useState(PAGE);
  const limit = Math.max(asked, notes.findIndex(({ id }) => id === chosen) + 1);
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }), [chosen]);
  const count = notes.length.toLocaleString("en");
  return (
    <nav ref={list} aria-label="Results" aria-busy={isPending} class="rows">
      <h2>
        Results <small>{isPending ? "…" : isPartial ? `the best ${count}` : count}</small>
      </h2>
      {!isPending && notes.length === 0 && <p class="faint">No note matches.</p>}
      {notes.slice(0, limit).map(({ id, title, proposed }) => (
        <a key={id} href={chunkLink(id)} title={`${title}\n${id}`} aria-current={id === chosen ? "true" : undefined}>
          <i class={proposed ? "dot hollow" : "dot"} style={{ color: colourOf(chunkTypes, id) }} />
          <span>{title}</span>
          <small>
            <bdi>{parentOf(id)}</bdi>
          </small>
        </a>
      ))}
      {notes.length > limit && (
        <button type="button" class="small" onClick={() => setAsked(limit + 4 * PAGE)}>
          Show more
        </button>
      )}
    </nav>
  );
}

function Tensions({ dots, folders }: Pick<Props, "dots" | "folders">): JSX.Element | null {
  const [limit, setLimit] = useState(PAGE);
  const tensions = useMemo(() => {
    const found = new Map<string, { from: ChunkNode; to: ChunkNode; why?: string; quote?: string }>();
    for (const from of dots.values())
      for (const { kind, scope, why, quote } of from.ties) {
        const to = kind === "tension" ? dots.get(scope) : undefined;
        if (to && (folders.homes.has(from.id) || folders.homes.has(scope)))
          found.set([from.id, scope].sort().join("\n"), { from, to, why, quote });
      }
    return [...found];
  }, [folders]);
  if (tensions.length === 0) return null;
  return (
    <details aria-label="Conflicts" open={tensions.length <= TENSIONS_UNFOLDED}>
      <summary>
        <h2>
          Conflicts <small>{tensions.length}</small>
        </h2>
      </summary>
      {tensions.slice(0, limit).map(([key, { from, to, why, quote }]) => (
        <a key={key} class="tension" href={chunkLink(from.id, { quote })} title={why}>
          <strong>
            {from.title} <span>against</span> {to.title}
          </strong>
          <small>{why}</small>
        </a>
      ))}
      {tensions.length > limit && (
        <button type="button" class="small" onClick={() => setLimit(limit + 4 * PAGE)}>
          Show more
        </button>
      )}
    </details>
  );
}

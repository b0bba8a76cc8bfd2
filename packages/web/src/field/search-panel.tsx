import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import type { Narrowed } from "@fieldwork/canvas/reading";
import { compareText } from "@fieldwork/core";
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { scopeName } from "../format.ts";
import type { ChunkTypes, Dots } from "../graph/model.ts";
import { useKeys } from "../hooks.ts";
import { linkWith, replaceQuery } from "../route.ts";

interface Props {
  dots: Dots;
  chunkTypes: ChunkTypes;
  scopes: string[];
  further: Narrowed["further"];
  text: string;
  members: ReadonlySet<string> | undefined;
  hits: ReadonlySet<string> | undefined;
  chosen: string | undefined;
}

const PAGE = 60;
const TYPES_SHOWN = 14;

/** The graph as lists: what narrows it, and every chunk and tension as a link that the keyboard reaches. */
export function SearchPanel({ dots, chunkTypes, scopes, further, text, members, hits, chosen }: Props): JSX.Element {
  const search = useRef<HTMLInputElement>(null);
  const [limit, setLimit] = useState(PAGE);
  const inside = useMemo(() => [...dots.values()].filter(({ id }) => members?.has(id) ?? true), [dots, members]);
  const types = useMemo(() => {
    const sizes = new Map<string, number>();
    for (const { id, folder } of inside) {
      const type = folder ? undefined : chunkTypes.of.get(id)?.type;
      if (type !== undefined && type !== id) sizes.set(type, (sizes.get(type) ?? 0) + 1);
    }
    return [...sizes].sort(([a, first], [b, second]) => second - first || compareText(a, b));
  }, [inside]);
  const tensions = useMemo(() => tensionsAmong(dots, members), [dots, members]);
  const listed = useMemo(() => (hits ? [...hits].flatMap((id) => dots.get(id) ?? []) : byId(inside)), [inside, hits]);
  const step = (by: number): void => {
    const at = Math.max(0, Math.min(listed.length - 1, listed.findIndex(({ id }) => id === chosen) + by));
    setLimit(Math.max(limit, at + 1));
    replaceQuery({ chunk: listed[at]?.id });
  };
  useKeys({ "/": () => search.current?.select(), j: () => step(1), k: () => step(-1) });
  const nameOf = (id: string): string => (!dots.get(id)?.folder && dots.get(id)?.title) || scopeName(id);
  const narrowing = (id: string): string => linkWith({ scope: [...new Set([...scopes, id])] });
  const others = further.filter(({ id }) => !types.slice(0, TYPES_SHOWN).some(([type]) => type === id));
  return (
    <aside class="side finder" aria-label="Find">
      <input
        ref={search}
        type="search"
        aria-label="Search"
        placeholder="Search the field"
        value={text}
        onInput={(event) => replaceQuery({ q: event.currentTarget.value })}
        onKeyDown={({ key, currentTarget }) => {
          if (key !== "Enter") return;
          currentTarget.blur();
          replaceQuery({ chunk: listed[0]?.id });
        }}
      />
      {scopes.length > 0 && (
        <nav class="chips" aria-label="Scopes">
          {scopes.map((id) => (
            <a
              key={id}
              class="chip on"
              aria-label={`Remove the scope ${nameOf(id)}`}
              href={linkWith({ scope: scopes.filter((each) => each !== id) })}
            >
              {nameOf(id)} ×
            </a>
          ))}
        </nav>
      )}
      {!hits && types.length > 0 && (
        <nav aria-label="Narrow">
          <h2>Narrow by type</h2>
          <div class="chips">
            {types.slice(0, TYPES_SHOWN).map(([id, size]) => (
              <a key={id} class="chip" href={narrowing(id)}>
                <i class="dot" style={{ color: chunkTypes.colours.get(id) }} />
                <span>{nameOf(id)}</span> <small>{size}</small>
              </a>
            ))}
            {others.map(({ id, shared }) => (
              <a key={id} class="chip" href={narrowing(id)}>
                <span>+ {nameOf(id)}</span> <small>{shared}</small>
              </a>
            ))}
          </div>
        </nav>
      )}
      {!hits && tensions.length > 0 && (
        <nav aria-label="Tensions">
          <h2>
            Tensions <small>{tensions.length}</small>
          </h2>
          {tensions.slice(0, limit).map(({ from, to, why }) => (
            <a key={`${from.id} ${to.id}`} class="tension" href={linkWith({ chunk: from.id })} title={why}>
              <strong>
                {from.title} <span>against</span> {to.title}
              </strong>
              <small>{why}</small>
            </a>
          ))}
        </nav>
      )}
      <nav aria-label={hits ? "Results" : "Chunks"} class="rows">
        <h2>
          {hits ? "Results" : "Chunks"} <small>{listed.length.toLocaleString("en")}</small>
        </h2>
        {hits?.size === 0 && <p class="faint">No note matches.</p>}
        {listed.slice(0, limit).map(({ id, title, proposed }) => (
          <a key={id} href={linkWith({ chunk: id })} title={id} aria-current={id === chosen ? "true" : undefined}>
            <i
              class={proposed ? "dot hollow" : "dot"}
              style={{ color: chunkTypes.colours.get(chunkTypes.of.get(id)?.type ?? "") }}
            />
            <span>{title}</span>
          </a>
        ))}
        {Math.max(listed.length, hits ? 0 : tensions.length) > limit && (
          <button type="button" class="small" onClick={() => setLimit(limit + 4 * PAGE)}>
            Show more
          </button>
        )}
      </nav>
    </aside>
  );
}

/** The notes that people wrote come before what was proposed about them. */
const byId = (dots: ChunkNode[]): ChunkNode[] =>
  dots.toSorted((a, b) => Number(a.proposed ?? false) - Number(b.proposed ?? false) || compareText(a.id, b.id));

function tensionsAmong(
  dots: Dots,
  members: ReadonlySet<string> | undefined,
): { from: ChunkNode; to: ChunkNode; why?: string }[] {
  const found = new Map<string, { from: ChunkNode; to: ChunkNode; why?: string }>();
  for (const from of dots.values())
    for (const { kind, scope, why } of from.ties) {
      const to = kind === "tension" ? dots.get(scope) : undefined;
      if (to && (!members || members.has(from.id) || members.has(scope)))
        found.set([from.id, scope].sort().join("\n"), { from, to, why });
    }
  return [...found.values()];
}

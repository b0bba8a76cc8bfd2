import type { StateChoice } from "@fieldwork/canvas/canvas";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Empty, Failure } from "../components/notices.tsx";
import { isWaiting, runName } from "../components/run-list.tsx";
import { counted } from "../format.ts";
import { GraphView } from "../graph/graph-view.tsx";
import { buildGraph, chunkTypesOf, type Dots, isWhole } from "../graph/model.ts";
import { useKeys, useRead } from "../hooks.ts";
import { linkWith, navigate, replaceQuery, type ViewProps } from "../route.ts";
import { ChunkPanel } from "./chunk-panel.tsx";
import { useDots } from "./dots.ts";
import { SearchPanel } from "./search-panel.tsx";
import { Timeline } from "./timeline.tsx";

const NO_DOTS: Dots = new Map();
const [NO_RUN, ALL] = ["none", "*"];

export function FieldView({ query, runs, theme }: ViewProps): JSX.Element {
  const [scopes, folds, text] = [query.getAll("scope"), query.getAll("fold"), query.get("q") ?? ""];
  const [chosen, at] = [query.get("chunk") ?? undefined, query.get("at") ?? undefined];
  // A run that is waiting for review is drawn too, unless the person says otherwise.
  const named = query.get("run");
  const pending = runs.filter(
    (run) => isWaiting(run) || (run.status === "running" && run.commits > 0) || run.id === named,
  );
  const run = at || named === NO_RUN ? undefined : (named ?? pending[0]?.id);
  const choice: StateChoice = { run, at };

  const { data: picture, error } = useDots(choice);
  const dots = picture?.dots ?? NO_DOTS;
  const asked = scopes.length > 0 || text.trim() ? { ...choice, scopes, q: text } : undefined;
  const { data: narrowed, error: unnarrowed } = useRead("narrow", asked, run ? ["field", "live"] : ["field"]);
  const chunkTypes = useMemo(() => chunkTypesOf(dots), [dots]);
  const wholes = useMemo(() => [...dots.values()].filter(isWhole).map(({ id }) => id), [dots]);
  const folded = folds.includes(ALL) ? wholes : folds;
  const membership = JSON.stringify(narrowed?.members);
  // The scopes count as empty until the server has listed their members.
  const members = useMemo(
    () => (scopes.length > 0 ? new Set(narrowed?.members) : undefined),
    [membership, scopes.length > 0],
  );
  const model = useMemo(
    () => buildGraph(dots, chunkTypes, new Set(folded), members),
    [chunkTypes, folds.join("\n"), members],
  );
  const hits = useMemo(() => {
    const sought = text.trim().toLowerCase();
    if (!sought) return undefined;
    // The index knows whole words. Titles also match on the part of one that has been typed so far.
    const titled = [...dots.values()].filter(({ id, title }) => `${title}\n${id}`.toLowerCase().includes(sought));
    const found = [...(narrowed?.hits ?? []), ...titled.map(({ id }) => id)];
    return new Set(found.filter((id) => dots.has(id) && (members?.has(id) ?? true)));
  }, [dots, text, narrowed]);

  const toggleFold = (id: string): void => {
    if (wholes.includes(id))
      replaceQuery({ fold: folded.includes(id) ? folded.filter((each) => each !== id) : [...folded, id] });
  };
  const toggleAll = (): void => replaceQuery({ fold: folded.length > 0 || wholes.length === 0 ? undefined : ALL });
  const choose = (chunk: string | undefined): void => navigate(linkWith({ chunk }));
  useKeys({ f: toggleAll, Escape: () => choose(undefined) });

  const count = members ? [...members].filter((id) => dots.has(id)).length : dots.size;
  return (
    <main class="field">
      <SearchPanel {...{ dots, chunkTypes, scopes, text, members, hits, chosen }} further={narrowed?.further ?? []} />
      <section class="centre" aria-label="Graph">
        <div class="bar">
          <span role="status">
            {picture ? (
              <strong>{members ? `${count} of ${counted(dots.size, "chunk")}` : counted(count, "chunk")}</strong>
            ) : (
              !error && "Reading the field…"
            )}
          </span>
          {!!picture?.unreadable.length && (
            <span class="warning" title={picture.unreadable.join("\n")}>
              {counted(picture.unreadable.length, "file")} cannot be read: see <code>fieldwork check</code>
            </span>
          )}
          <span class="gap" />
          {wholes.length > 0 && (
            <button type="button" class="small" onClick={toggleAll}>
              {folded.length > 0 ? "Unfold" : "Fold"} {counted(wholes.length, "whole")}
            </button>
          )}
          {pending.length > 0 && !at && (
            <select
              aria-label="Proposals"
              value={run ?? NO_RUN}
              onChange={(event) => navigate(linkWith({ run: event.currentTarget.value }))}
            >
              <option value={NO_RUN}>No proposals</option>
              {pending.map((each) => (
                <option key={each.id} value={each.id}>
                  With proposals: {runName(each)} ({each.id.slice(-6)})
                </option>
              ))}
            </select>
          )}
        </div>
        <Failure error={error ?? unnarrowed} />
        {picture && model.nodes.size === 0 && (!members || narrowed?.members) ? (
          <EmptyField isNarrowed={scopes.length > 0} isPast={at !== undefined} />
        ) : (
          <GraphView {...{ model, theme, chosen }} lit={hits} onChoose={choose} />
        )}
        <Timeline at={at} />
      </section>
      {chosen !== undefined && (
        <ChunkPanel
          key={chosen}
          id={chosen}
          {...{ choice, scopes }}
          colour={chunkTypes.colours.get(chunkTypes.of.get(chosen)?.type ?? "")}
          fold={
            wholes.includes(chosen)
              ? { isFolded: folded.includes(chosen), toggle: () => toggleFold(chosen) }
              : undefined
          }
        />
      )}
    </main>
  );
}

function EmptyField({ isNarrowed, isPast }: { isNarrowed: boolean; isPast: boolean }): JSX.Element {
  if (isNarrowed)
    return <Empty title="No chunk is in all of these scopes">Take one of them away to widen the view.</Empty>;
  if (isPast) return <Empty title="The field was empty then">Slide on to see it grow.</Empty>;
  return (
    <Empty
      title="No notes yet"
      commands={["fieldwork mount docs/decisions --as adr", "fieldwork import ../notes --field notes"]}
    >
      Give Fieldwork a folder of markdown. The notes appear here as soon as they are there.
    </Empty>
  );
}

import type { Sight } from "@fieldwork/operations/canvas/canvas";
import type { ListedRun } from "@fieldwork/operations/canvas/overview";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Dots, figureOf, isWhole, typingOf } from "../graph/figure.ts";
import { Stage } from "../graph/stage.tsx";
import { useKeys, useRead } from "../hooks.ts";
import { Empty, Failure } from "../parts/notices.tsx";
import { isWaiting, runName } from "../parts/run-list.tsx";
import { amend, go, linkWith } from "../route.ts";
import type { Theme } from "../theme.ts";
import { counted } from "../words.ts";
import { useDots } from "./dots.ts";
import { Finder } from "./finder.tsx";
import { Reader } from "./reader.tsx";
import { Timeline } from "./timeline.tsx";

const NO_DOTS: Dots = new Map();
const [NO_RUN, ALL] = ["none", "*"];

interface Props {
  query: URLSearchParams;
  runs: ListedRun[];
  theme: Theme;
}

export function FieldView({ query, runs, theme }: Props): JSX.Element {
  const [scopes, folds, text] = [query.getAll("scope"), query.getAll("fold"), query.get("q") ?? ""];
  const [chosen, at] = [query.get("chunk") ?? undefined, query.get("at") ?? undefined];
  // What is waiting for review is part of the picture, unless the person says otherwise.
  const named = query.get("run");
  const pending = runs.filter(
    (run) => isWaiting(run) || (run.status === "running" && run.commits > 0) || run.id === named,
  );
  const run = at || named === NO_RUN ? undefined : (named ?? pending[0]?.id);
  const sight: Sight = { run, at };

  const { data: picture, error } = useDots(sight);
  const dots = picture?.dots ?? NO_DOTS;
  const asked = scopes.length > 0 || text.trim() ? { ...sight, scopes, q: text } : undefined;
  const { data: narrowed, error: unnarrowed } = useRead("narrow", asked, run ? ["field", "live"] : ["field"]);
  const typing = useMemo(() => typingOf(dots), [dots]);
  const wholes = useMemo(() => [...dots.values()].filter(isWhole).map(({ id }) => id), [dots]);
  const folded = folds.includes(ALL) ? wholes : folds;
  const membership = JSON.stringify(narrowed?.members);
  // Until the server has said what is in the scopes, nothing is.
  const members = useMemo(
    () => (scopes.length > 0 ? new Set(narrowed?.members) : undefined),
    [membership, scopes.length > 0],
  );
  const figure = useMemo(() => figureOf(dots, typing, new Set(folded), members), [typing, folds.join("\n"), members]);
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
      amend({ fold: folded.includes(id) ? folded.filter((each) => each !== id) : [...folded, id] });
  };
  const toggleAll = (): void => amend({ fold: folded.length > 0 || wholes.length === 0 ? undefined : ALL });
  const choose = (chunk: string | undefined): void => go(linkWith({ chunk }));
  useKeys({ f: toggleAll, Escape: () => choose(undefined) });

  const count = members ? [...members].filter((id) => dots.has(id)).length : dots.size;
  return (
    <main class="field">
      <Finder {...{ dots, typing, scopes, text, members, hits, chosen }} further={narrowed?.further ?? []} />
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
              onChange={(event) => go(linkWith({ run: event.currentTarget.value }))}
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
        {picture && figure.marks.size === 0 && (!members || narrowed?.members) ? (
          <Nothing isNarrowed={scopes.length > 0} isPast={at !== undefined} />
        ) : (
          <Stage {...{ figure, theme, chosen }} lit={hits} onChoose={choose} />
        )}
        <Timeline at={at} />
      </section>
      {chosen !== undefined && (
        <Reader
          key={chosen}
          id={chosen}
          {...{ sight, scopes }}
          colour={typing.colours.get(typing.of.get(chosen)?.type ?? "")}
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

function Nothing({ isNarrowed, isPast }: { isNarrowed: boolean; isPast: boolean }): JSX.Element {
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

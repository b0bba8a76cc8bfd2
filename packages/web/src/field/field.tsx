import type { StateChoice } from "@fieldwork/canvas/canvas";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Empty, Failure } from "../components/notices.tsx";
import { isWaiting, runName } from "../components/run-list.tsx";
import { counted } from "../format.ts";
import { GraphView } from "../graph/graph-view.tsx";
import { buildGraph, chunkTypesOf, colourOf, type Dots, isWhole } from "../graph/model.ts";
import { useKeys, useRead } from "../hooks.ts";
import { linkWith, navigate, replaceQuery, useShownRun, type ViewProps } from "../route.ts";
import { ChunkPanel } from "./chunk-panel.tsx";
import { useDots, withoutStandIns } from "./dots.ts";
import { firstFolder, firstFork, folderName, foldersOf, notesIn, TOP, trailOf } from "./folders.ts";
import { hitsAmong } from "./hits.ts";
import { chunkLink, folderLink, NO_RUN, spotIn } from "./links.ts";
import { Neighbours } from "./neighbours.tsx";
import { folderPicture, hitsPicture, MOST_NODES } from "./pictures.ts";
import { SearchPanel } from "./search-panel.tsx";
import { Timeline } from "./timeline.tsx";

const NO_DOTS: Dots = new Map();
const ALL = "*";

export function FieldView({ query, runs }: ViewProps): JSX.Element {
  const [scopes, folds, text] = [query.getAll("scope"), query.getAll("fold"), query.get("q") ?? ""];
  const [chosen, at] = [query.get("chunk") ?? undefined, query.get("at") ?? undefined];
  // A run that is waiting for review is drawn too, unless the person says otherwise.
  const named = query.get("run");
  const pending = runs.filter((run) => isWaiting(run) || (run.status === "running" && run.commits > 0));
  // A newer run must not take away a proposal that is being read.
  const shown = useShownRun(named, (chosen !== undefined && named) || pending[0]?.id);
  const run = at || shown === NO_RUN ? undefined : shown;
  const offered = runs.filter((each) => pending.includes(each) || each.id === run);
  const choice: StateChoice = { run, at };

  const { data: state, error } = useDots(choice);
  const dots = useMemo(() => withoutStandIns(state?.dots ?? NO_DOTS), [state]);
  const asked = scopes.length > 0 || text.trim() ? { ...choice, scopes, q: text } : undefined;
  const { data: narrowed, error: unnarrowed, stale } = useRead("narrow", asked, run ? ["field", "live"] : ["field"]);
  const chunkTypes = useMemo(() => chunkTypesOf(dots), [dots]);
  const wholes = useMemo(() => [...dots.values()].filter(isWhole).map(({ id }) => id), [dots]);
  const folded = folds.includes(ALL) ? wholes : folds;
  const membership = useMemo(() => JSON.stringify(narrowed?.members), [narrowed]);
  // The scopes count as empty until the server has listed their members.
  const members = useMemo(
    () => (scopes.length > 0 ? new Set(narrowed?.members) : undefined),
    [membership, scopes.length > 0],
  );
  const folders = useMemo(() => foldersOf(dots, members), [dots, members]);
  const hits = useMemo(
    () => (text.trim() ? hitsAmong(notesIn(folders.top), text, narrowed, stale) : undefined),
    [folders, text, narrowed, stale],
  );
  const note = chosen !== undefined && !dots.get(chosen)?.folder ? dots.get(chosen) : undefined;
  const wanted = [folders.homes.get(chosen ?? TOP), chosen, query.get("folder")];
  const folder =
    wanted.map((id) => (id ? folders.byId.get(id) : undefined)).find(Boolean) ??
    (query.get("folder") === ALL ? firstFork : firstFolder)(folders.top);
  const field = useMemo(
    () => buildGraph(dots, chunkTypes, new Set(folded), members),
    [chunkTypes, folds.join("\n"), members],
  );
  const picture = useMemo(
    () => (hits ? hitsPicture(field, hits.notes) : folderPicture(field, firstFork(folder))),
    [field, hits, folder],
  );

  const toggleFold = (id: string): void =>
    replaceQuery({ fold: folded.includes(id) ? folded.filter((each) => each !== id) : [...folded, id] });
  const toggleAll = (): void => replaceQuery({ fold: folded.length > 0 || wholes.length === 0 ? undefined : ALL });
  const open = (id: string): void =>
    navigate(picture.model.nodes.get(id)?.role === "folder" ? folderLink(id) : chunkLink(id));
  const trail = [TOP, ...trailOf(note ? folder.id : firstFork(folder).id)];
  useKeys({ f: toggleAll, Escape: () => navigate(chunkLink()) });

  return (
    <main class="field">
      <SearchPanel
        {...{ dots, chunkTypes, folders, folder, scopes, text, hits }}
        chosen={note?.id}
        further={narrowed?.further ?? []}
      />
      <section class="centre" aria-label="Graph">
        <div class="bar">
          {(note || !hits) && (
            <nav class="trail" aria-label="Folder">
              {trail.map((id) => (
                <a key={id} href={folderLink(id === TOP ? ALL : id)}>
                  {folderName(id)}
                </a>
              ))}
            </nav>
          )}
          <span role="status" class="faint">
            {!state
              ? !error && "Reading the field…"
              : !note && (hits ? `Results for “${text.trim()}”` : counted(folder.count, "note"))}
            {!note && picture.omitted > 0 && ` · ${MOST_NODES} drawn, the rest in the sidebar`}
          </span>
          {!!state?.unreadable.length && (
            <span class="warning" title={state.unreadable.join("\n")}>
              {counted(state.unreadable.length, "file")} cannot be read: see <code>fieldwork check</code>
            </span>
          )}
          <span class="gap" />
          {!note && !hits && folder.count < folders.top.count && (
            <a class="button small" href={linkWith({ scope: [...scopes, folder.id] })} title="Search only this folder">
              Add as a filter
            </a>
          )}
          {!note && wholes.length > 0 && (
            <button type="button" class="small" onClick={toggleAll}>
              {folded.length > 0 ? "Unfold" : "Fold"} {counted(wholes.length, "whole")}
            </button>
          )}
          {(offered.length > 0 || run) && !at && (
            <select
              aria-label="Proposals"
              value={run ?? NO_RUN}
              onChange={(event) => navigate(linkWith({ run: event.currentTarget.value }))}
            >
              <option value={NO_RUN}>No proposals</option>
              {offered.map((each) => (
                <option key={each.id} value={each.id}>
                  With proposals: {runName(each)} ({each.id.slice(-6)})
                </option>
              ))}
            </select>
          )}
        </div>
        <Failure error={error ?? unnarrowed} />
        {note ? (
          <Neighbours key={note.id} {...{ note, dots, chunkTypes }} />
        ) : state && folders.top.count === 0 && (!members || narrowed?.members) ? (
          <EmptyField isNarrowed={scopes.length > 0} isPast={at !== undefined} />
        ) : (
          <GraphView model={picture.model} onChoose={open} />
        )}
        <Timeline at={at} />
      </section>
      {chosen !== undefined && (
        <ChunkPanel
          key={chosen}
          id={chosen}
          spot={spotIn(query)}
          {...{ choice, scopes }}
          colour={colourOf(chunkTypes, chosen)}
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
    return <Empty title="No note matches all of these filters">Take one of them away to widen the view.</Empty>;
  if (isPast) return <Empty title="The field was empty then">Slide on to see it grow.</Empty>;
  return (
    <Empty
      title="No notes yet"
      commands={[
        "fieldwork init",
        "fieldwork mount docs/decisions --as adr",
        "fieldwork import ../notes --field notes",
      ]}
    >
      Make this repository a workspace, if it is none yet, and give it a folder of markdown. The notes appear here as
      soon as they are there.
    </Empty>
  );
}

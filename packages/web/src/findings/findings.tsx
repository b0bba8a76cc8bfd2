import { groupBy } from "@fieldwork/core";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Empty, Failure, Message } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useKeys, useLoaded } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { read } from "../requests.ts";
import { LineChange } from "../review/line-change.tsx";
import { replaceQuery, type ViewProps } from "../route.ts";
import { Card, KINDS } from "./card.tsx";
import { useDecisions } from "./decisions.ts";
import { Documents } from "./document.tsx";
import { Outcome } from "./outcome.tsx";
import { type Row, rowNamed, rowsOf } from "./rows.ts";
import { Trend } from "./trend.tsx";
import { Verbs } from "./verbs.tsx";

const PAGE = 200;

const load = async (): Promise<Awaited<ReturnType<typeof read<"findings">>> & { asked: number }> => {
  const asked = performance.now();
  return { ...(await read("findings", {})), asked };
};

export function FindingsView({ query }: ViewProps): JSX.Element {
  const [reading, setReading] = useState(0);
  const readAgain = (): void => setReading((count) => count + 1);
  const { data, error } = useLoaded(String(reading), load, ["field", "refs"]);
  // An edit of code can make a line stale, and the server watches only documents.
  useLayoutEffect(() => {
    addEventListener("focus", readAgain);
    return () => removeEventListener("focus", readAgain);
  }, []);
  const { made, decide, undo } = useDecisions(readAgain);
  const [putOff, keepPutOff] = useKept("not now");
  const [limit, setLimit] = useState(PAGE);

  const rows = rowsOf(data?.findings ?? [], data?.asked ?? 0, made);
  const open = rows.filter(({ isOpen }) => isOpen);
  const isLater = ({ isOpen, finding }: Row): boolean => isOpen && putOff.split(" ").includes(finding.id);
  const waiting = open.filter((row) => !isLater(row));
  const [named, hasName] = [rowNamed(open, query), query.has("finding") || query.has("file")];
  const last = useRef<Row | undefined>(undefined);
  const isPast = ({ finding: { file, line } }: Row): boolean =>
    last.current !== undefined &&
    (file === last.current.finding.file ? line >= last.current.finding.line : file > last.current.finding.file);
  const current = named ?? waiting.find(isPast) ?? waiting[0];
  last.current = current ?? last.current;
  const position = current ? open.indexOf(current) : -1;

  const go = (row: Row | undefined): void =>
    replaceQuery({ finding: row?.key, file: undefined, line: undefined, quote: undefined });
  const goOn = (): void => go([...open.slice(position + 1), ...open.slice(0, position)].find((row) => !isLater(row)));
  const takeBack = (): void => void undo().then((finding) => finding && replaceQuery({ finding: finding.id }));
  useKeys({
    j: () => go(open[position + 1] ?? current),
    k: () => go(open[position - 1] ?? current ?? open.at(-1)),
    u: takeBack,
  });
  useLayoutEffect(() => {
    if (hasName) document.getElementById(`open-${current?.key}`)?.scrollIntoView({ block: "center" });
  }, [current?.key]);

  if (!data)
    return (
      <main class="findings">
        {error ? <Failure error={error} /> : <p class="faint loading">Reading the documents and their history…</p>}
      </main>
    );
  const isAbsent = hasName && !named && made.length === 0;
  const latest = made.findLast((each) => !each.error);
  const failures = open.filter((row) => row.made);
  const shown = rows.slice(0, Math.max(limit, (current ? rows.indexOf(current) : 0) + PAGE / 4));
  const kinds = [...groupBy(open, ({ finding }) => finding.kind)].map(([kind, { length }]) =>
    counted(length, KINDS[kind]),
  );
  const results = made.flatMap(({ result }) => result ?? []);
  const commits = results.filter(({ commit, inLedger }) => commit && !inLedger).length;
  const summary = [
    kinds.join(", "),
    open.length > waiting.length && `${open.length - waiting.length} left for later`,
    results.length > 0 && `${results.length} settled, with ${counted(commits, "commit")} on your branch`,
  ];
  const rowOf = (row: Row): JSX.Element => {
    const { key, finding } = row;
    if (!row.isOpen && row.made)
      return <Outcome key={key} made={row.made} onUndo={row.made === latest ? takeBack : undefined} />;
    const state = `${finding.kind} ${row === current ? "current" : ""} ${isLater(row) ? "later" : ""}`;
    const fix = finding.sides[0].rewrite;
    const putAside = (): void => {
      keepPutOff([...new Set([...open.filter(isLater), row].map((each) => each.finding.id))].join(" "));
      goOn();
    };
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents: j and k do the same.
      <article
        key={key}
        id={`open-${key}`}
        class={`open-finding ${state}`}
        aria-current={row === current || undefined}
        onClick={() => row !== current && go(row)}
      >
        <Card finding={finding}>
          <Failure error={row.made?.error} />
          {row === current ? (
            <Verbs
              finding={finding}
              onLater={putAside}
              onDecide={(decision, commit) => {
                goOn();
                return decide(finding, decision, commit);
              }}
            />
          ) : (
            finding.kind === "stale" && fix && <LineChange before={fix.from} after={fix.to ?? ""} />
          )}
        </Card>
      </article>
    );
  };
  return (
    <main class="findings">
      <section class="centre" aria-label="Open findings">
        <header class="heading">
          <div>
            <h1>{open.length > 0 ? `${counted(open.length, "finding")} to decide` : "Nothing to decide"}</h1>
            <p class="faint">{summary.filter(Boolean).join(" · ")}</p>
          </div>
          {open.length > 1 && (
            <span class="hints faint">
              <kbd>j</kbd> <kbd>k</kbd> move
            </span>
          )}
        </header>
        {failures[0] && (
          <p class="failure" role="alert">
            {counted(failures.length, "decision")} failed, and changed nothing.{" "}
            <button type="button" class="small" onClick={() => go(failures[0])}>
              Show
            </button>
          </p>
        )}
        <div class="scroll">
          <div class="sheet">
            <Failure error={error} />
            {isAbsent && (
              <p class="caution" role="status">
                The finding that this link names is not open in this branch. It may have been settled, or its words
                changed.
              </p>
            )}
            <Trend
              open={open.map(({ finding }) => finding)}
              onPick={(file) => go(open.find(({ finding }) => finding.file === file))}
            />
            {rows.length === 0 && (
              <Empty title="Nothing stale found">
                Read {counted(data.read.documents, "document")} and {counted(data.read.commits, "commit")}.
              </Empty>
            )}
            {[...groupBy(shown, ({ finding }) => finding.file)].map(([file, own]) => (
              <section key={file} aria-label={file}>
                <h2>{file}</h2>
                {own.map(rowOf)}
              </section>
            ))}
            {shown.length < rows.length && (
              <button type="button" onClick={() => setLimit(shown.length + PAGE)}>
                Show more ({rows.length - shown.length} left)
              </button>
            )}
            {[
              ...data.unread,
              "To look for conflicts, run `fieldwork drift --meaning`, or ask your coding agent to. They then show here.",
            ].map((text) => (
              <p key={text} class="faint footnote">
                <Message text={text} />
              </p>
            ))}
          </div>
        </div>
      </section>
      {current && <Documents finding={current.finding} />}
    </main>
  );
}

import { groupBy } from "@fieldwork/core";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Empty, Failure, Message } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useKeys } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { LineChange } from "../review/line-change.tsx";
import { replaceQuery, type ViewProps } from "../route.ts";
import { Card } from "./card.tsx";
import { useDecisions } from "./decisions.ts";
import { Documents } from "./document.tsx";
import { Heading } from "./heading.tsx";
import { useFindings } from "./list.ts";
import { Outcome } from "./outcome.tsx";
import { type Row, rowNamed, rowsOf } from "./rows.ts";
import { Trend } from "./trend.tsx";
import { Verbs } from "./verbs.tsx";

const PAGE = 200;

export function FindingsView({ query }: ViewProps): JSX.Element {
  const { data, error, readAgain } = useFindings();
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
  const goToFile = (file: string | undefined): void => go(open.find(({ finding }) => finding.file === file) ?? current);
  const latest = made.findLast(({ error, isUndoing, undone }) => !error && !isUndoing && !undone);
  const takeBack = (entry = latest): void =>
    void undo(entry).then((finding) => finding && replaceQuery({ finding: `${finding.id}-${finding.line}` }));
  useKeys({
    j: () => go(open[position + 1] ?? current),
    k: () => go(open[position - 1] ?? current ?? open.at(-1)),
    J: () => go(open.slice(position + 1).find(({ finding }) => finding.file !== current?.finding.file) ?? current),
    K: () =>
      goToFile(
        open.findLast(({ finding }, at) => at < position && finding.file !== current?.finding.file)?.finding.file,
      ),
    u: () => takeBack(),
  });
  useLayoutEffect(() => {
    const card = document.getElementById(`open-${current?.key}`);
    if (hasName) card?.scrollIntoView({ block: "center" });
    // A fix takes one key, so it must be in sight, however tall its card is.
    card?.querySelector(".verbs")?.scrollIntoView({ block: "nearest" });
  }, [current?.key]);

  if (!data)
    return (
      <main class="findings">
        {error ? <Failure error={error} /> : <p class="faint loading">Reading the documents and their history…</p>}
      </main>
    );
  const isAbsent = hasName && !named && made.length === 0;
  const shown = rows.slice(0, Math.max(limit, (current ? rows.indexOf(current) : 0) + PAGE / 4));
  const siblings = open.filter(({ finding }) => finding.file === current?.finding.file);
  const letStand = (): void => {
    go([...open.slice(position), ...open].find((row) => !siblings.includes(row) && !isLater(row)));
    for (const finding of new Map(siblings.map(({ finding }) => [finding.id, finding])).values())
      void decide({ finding, decision: { stands: true }, asked: data.asked }, true);
  };
  const rowOf = (row: Row): JSX.Element => {
    const { key, finding } = row;
    if (!row.isOpen && row.made) {
      const { edit } = row.made.result ?? {};
      const isBack = open.some(
        ({ finding: { kind, file, sides } }) => kind === "stale" && file === edit?.file && sides[0].text === edit.to,
      );
      return (
        <Outcome
          key={key}
          made={row.made}
          isBack={isBack}
          isLatest={row.made === latest}
          onUndo={() => takeBack(row.made)}
        />
      );
    }
    const state = `${finding.kind} ${row === current ? "current" : ""} ${isLater(row) ? "later" : ""}`;
    const fix = finding.sides[0].rewrite;
    const putAside = (): void => {
      keepPutOff([...new Set([...open.filter(isLater), row].map((each) => each.finding.id))].join(" "));
      goOn();
    };
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents: j and k do the same.
      <article
        // A line that moves keeps its card, and so the text box that is being typed in.
        key={open.filter((each) => each.finding.id === finding.id).length > 1 ? key : finding.id}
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
              inFile={{ count: siblings.length, letStand }}
              onDecide={(decision, commit) => {
                goOn();
                return decide({ finding, decision, asked: data.asked }, commit);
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
        <Heading {...{ open, made }} later={open.length - waiting.length} onShow={go} />
        <div class="scroll">
          <div class="sheet">
            <Failure error={error} />
            {isAbsent && (
              <p class="caution" role="status">
                The finding that this link names is not open in this branch. It may have been settled, or its words
                changed.
              </p>
            )}
            <Trend open={open.map(({ finding }) => finding)} onPick={goToFile} />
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

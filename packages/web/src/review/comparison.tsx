import type { DifferingRow, LoneRow } from "@fieldwork/canvas/compare";
import type { ListedRun } from "@fieldwork/canvas/run-list";
import { inWords } from "@fieldwork/core";
import type { JSX } from "preact";
import { Empty, Failure } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkWith } from "../route.ts";
import { Hunks } from "./file-edits.tsx";
import { LineChange } from "./line-change.tsx";

const ROWS_SHOWN = 300;

interface Props {
  a: string;
  b: string;
  runs: ListedRun[];
  isWide: boolean;
}

function Lone({ text, values }: LoneRow): JSX.Element {
  return (
    <>
      {text && <p class="wording">{text}</p>}
      {values.map(({ key, value }) => (
        <p key={key}>
          <span class="faint">{key}:</span> {value}
        </p>
      ))}
    </>
  );
}

function Differing({ text, values }: DifferingRow): JSX.Element {
  return (
    <>
      {values.map(({ key, before, after }) => (
        <LineChange key={key} before={before && `${key}: ${before}`} after={after && `${key}: ${after}`} />
      ))}
      {text && (
        <div class="file-edit">
          <Hunks hunks={text.hunks} isBare />
        </div>
      )}
      {!!text?.unshown && (
        <p class="warning">
          Not shown: {counted(text.unshown, "more changed line")}. <code>fieldwork diff</code> has them.
        </p>
      )}
    </>
  );
}

/** The field as each of two runs leaves it, side by side. */
export function Comparison({ a, b, runs, isWide }: Props): JSX.Element {
  // Two runs on one field are compared there, since the rest of the workspace may have moved on between them.
  const [first, second] = [a, b].map((id) => runs.find((run) => run.id === id && !run.watch)?.field);
  const field = first === second ? first : undefined;
  const scopes = field === undefined || isWide ? [] : [field];
  const { data, error, stale } = useRead("compare", { a, b, scopes }, ["refs"]);
  const rows = stale ? undefined : data;
  const count = rows && rows.onlyFirst.length + rows.onlySecond.length + rows.differing.length;
  const column = <Row extends LoneRow | DifferingRow>(
    title: string,
    own: Row[],
    details: (row: Row) => JSX.Element,
  ): JSX.Element => (
    <section aria-label={title}>
      <h2>
        {title} <small>{own.length}</small>
      </h2>
      {own.length === 0 && <p class="faint">Nothing.</p>}
      <ul class="changes compared">
        {own.slice(0, ROWS_SHOWN).map((row, at) => (
          <li key={at}>
            <p>
              <span class="kind">{inWords(row.kind)}</span> <strong>{row.name}</strong>
            </p>
            {details(row)}
          </li>
        ))}
      </ul>
      {own.length > ROWS_SHOWN && (
        <p class="faint">
          <code>{`fieldwork diff ${a} ${b}`}</code> has the other {own.length - ROWS_SHOWN}.
        </p>
      )}
    </section>
  );
  return (
    <>
      <header class="heading">
        <div>
          <h1>Two runs compared</h1>
          <p class="faint">{scopes[0] ?? "The workspace"} as each of them leaves it. What they share is left out.</p>
        </div>
        {field !== undefined && (
          <a class="button" href={linkWith({ wide: isWide ? undefined : "1" })}>
            {isWide ? `Only ${field}` : "The whole workspace"}
          </a>
        )}
        <a class="button" href={linkWith({ run: b, against: a })}>
          Swap
        </a>
      </header>
      <div class="scroll">
        <div class="sheet">
          <Failure error={error} />
          {count === 0 && <Empty title="No difference">Both runs leave the field the same.</Empty>}
          {rows && count !== 0 && (
            <>
              <div class="sides">
                {column(`Only in ${a}`, rows.onlyFirst, Lone)}
                {column(`Only in ${b}`, rows.onlySecond, Lone)}
              </div>
              {rows.differing.length > 0 && column(`Different (− ${a}, + ${b})`, rows.differing, Differing)}
            </>
          )}
        </div>
      </div>
    </>
  );
}

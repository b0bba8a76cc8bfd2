import type { ListedRun } from "@fieldwork/canvas/run-list";
import type { JSX } from "preact";
import { Empty, Failure } from "../components/notices.tsx";
import { useRead } from "../hooks.ts";
import { linkWith } from "../route.ts";
import { ChangeList, type ChangeRow, movedRow, rowsOf } from "./changes.tsx";

const ROWS_SHOWN = 300;

interface Props {
  a: string;
  b: string;
  runs: ListedRun[];
  isWide: boolean;
}

/** The field as each of two runs leaves it, side by side. */
export function Comparison({ a, b, runs, isWide }: Props): JSX.Element {
  // Two runs on one field are compared there, since the rest of the workspace may have moved on between them.
  const [first, second] = [a, b].map((id) => runs.find((run) => run.id === id && !run.watch)?.field);
  const field = first === second ? first : undefined;
  const scopes = field === undefined || isWide ? [] : [field];
  const { data, error, stale } = useRead("compare", { a, b, scopes }, ["refs"]);
  const rows = data && !stale ? [...rowsOf(data), ...data.chunks.moved.map(movedRow)] : undefined;
  const column = (title: string, ...verbs: ChangeRow[0][]): JSX.Element => {
    const own = rows?.filter(([verb]) => verbs.includes(verb)) ?? [];
    return (
      <section aria-label={title}>
        <h2>
          {title} <small>{own.length}</small>
        </h2>
        {own.length === 0 ? (
          <p class="faint">Nothing.</p>
        ) : (
          <ChangeList rows={own.slice(0, ROWS_SHOWN)} isBare={verbs.length === 1} />
        )}
        {own.length > ROWS_SHOWN && (
          <p class="faint">
            <code>
              fieldwork diff {a} {b}
            </code>{" "}
            has the rest.
          </p>
        )}
      </section>
    );
  };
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
          {rows?.length === 0 && <Empty title="No difference">Both runs leave the field the same.</Empty>}
          {!!rows?.length && (
            <>
              <div class="sides">
                {column(`Only in ${a}`, "removed")}
                {column(`Only in ${b}`, "added")}
              </div>
              {column("In both, but different", "changed", "moved")}
            </>
          )}
        </div>
      </div>
    </>
  );
}

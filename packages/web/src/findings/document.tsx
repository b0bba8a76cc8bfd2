import { placeOf } from "@fieldwork/core";
import type { OpenFinding } from "@fieldwork/findings/finding";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Markdown } from "../components/markdown.tsx";
import { Failure } from "../components/notices.tsx";
import { formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";

const LINES_AROUND = 40;

interface Place {
  file: string;
  line: number;
  quote: string;
}

function Source({ text, line }: { text: string; line: number }): JSX.Element {
  const marked = useRef<HTMLElement>(null);
  useLayoutEffect(() => marked.current?.scrollIntoView({ block: "center" }), [text, line]);
  const first = Math.max(line - LINES_AROUND, 1);
  const shown = text.split(/\r?\n/).slice(first - 1, line + LINES_AROUND);
  return (
    <ol class="source" start={first}>
      {shown.map((each, at) => (
        <li key={first + at}>{first + at === line ? <mark ref={marked}>{each}</mark> : each}</li>
      ))}
    </ol>
  );
}

function Document({
  id,
  place,
  label,
  isDated,
}: {
  id: string;
  place: Place;
  label: string;
  isDated: boolean;
}): JSX.Element {
  const { file, line, quote } = place;
  const { data, error } = useRead("document", { id, file }, ["field", "refs"]);
  // Which side of a conflict is right often turns on who wrote it, and when.
  const { data: written, stale } = useRead("author", isDated ? { id, file, line } : undefined, []);
  const text = data?.file === file ? data.text : undefined;
  return (
    <section aria-label={placeOf(place)}>
      <header>
        {label && <strong>{label}</strong>} <code>{placeOf(place)}</code>{" "}
        {!stale && written?.time && (
          <small>{`by ${written.author}, ${formatTime(new Date(written.time * 1000).toISOString())}`}</small>
        )}
      </header>
      <div class="scroll">
        <Failure error={error} />
        {text === undefined ? null : /\.(?:md|markdown|mdx|mdc)$/i.test(file) ? (
          <Markdown text={text} mark={{ quote, line }} />
        ) : (
          <Source text={text} line={line} />
        )}
      </div>
    </section>
  );
}

/** A finding's documents, each opened at its passage. */
export function Documents({ finding: { id, kind, sides, evidence } }: { finding: OpenFinding }): JSX.Element {
  const proofs = evidence.flatMap(({ file, line, quote = "" }) => (line ? { file, line, quote } : []));
  const labels = kind === "conflict" ? ["A", "B"] : ["", "Proof"];
  return (
    <aside class="documents" aria-label="Documents">
      {[...sides, ...proofs].slice(0, 2).map((place, at) => (
        <Document key={at} id={id} place={place} label={labels[at] ?? ""} isDated={kind === "conflict"} />
      ))}
    </aside>
  );
}

import { inWords, lastSegment } from "@fieldwork/core";
import type { LogEntry } from "@fieldwork/review/log/log";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Failure } from "../components/notices.tsx";
import { formatTime } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkWith } from "../route.ts";

const VERBS = { placed: "added", unplaced: "removed", revised: "changed" };

/** `nameOf` gives what a sentence calls a chunk. */
function describe(entry: LogEntry, nameOf: (id: string) => string): string {
  const subject = nameOf(entry.id);
  if (entry.action === "moved") return `moved ${subject} to ${entry.file || entry.id}`;
  if (entry.action === "edited") return `edited the ${entry.keys.join(", ")} of ${subject}`;
  if (!("placement" in entry)) return `${entry.action} ${subject}`;
  const { type, kind, scope_id } = entry.placement;
  const scope = nameOf(scope_id);
  if (type === "relates")
    return `${VERBS[entry.action]} the ${inWords(kind ?? "link")} between ${subject} and ${scope}`;
  if (entry.action === "revised") return `changed the place of ${subject} in ${scope}`;
  return entry.action === "placed" ? `put ${subject} in ${scope}` : `took ${subject} out of ${scope}`;
}

export function History({ id, at }: { id: string; at: string | undefined }): JSX.Element {
  // Reading a history keeps the server busy, so it waits until it is scrolled to.
  const section = useRef<HTMLElement>(null);
  const [isSeen, setSeen] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && setSeen(true));
    if (section.current) observer.observe(section.current);
    return () => observer.disconnect();
  }, []);
  const { data, error } = useRead("history", isSeen ? { id, at } : undefined, ["refs"]);
  const titles = new Map(data?.titles);
  const selves = new Set([id]);
  for (const entry of data?.entries ?? []) if (entry.action === "moved" && selves.has(entry.id)) selves.add(entry.from);
  const nameOf = (each: string): string =>
    selves.has(each) ? "this note" : `“${titles.get(each) ?? lastSegment(each)}”`;
  return (
    <section ref={section} aria-label="History">
      <h2>History</h2>
      <Failure error={error} />
      {!data && !error && <p class="faint">Reading it…</p>}
      {data?.entries.length === 0 && <p class="faint">Nothing of it has been committed yet.</p>}
      <ol class="history">
        {data?.entries.map((entry, rank) => (
          <li key={rank}>
            <strong>{"person" in entry.by ? entry.by.person : entry.by.invocable}</strong> {describe(entry, nameOf)}
            <a href={linkWith({ at: entry.commit.slice(0, 12) })} title="Show the field as it was then">
              {formatTime(entry.time)}
              {/* A dispatch's message only says the same again, by ids. */}
              {"person" in entry.by && ` · ${entry.message.split("\n")[0]}`}
            </a>
          </li>
        ))}
      </ol>
      {data?.more && (
        <p class="faint">
          <code>fieldwork log {id}</code> has the whole history.
        </p>
      )}
    </section>
  );
}

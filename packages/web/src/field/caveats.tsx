import type { JSX } from "preact";
import { SettleLink } from "../findings/settle-link.tsx";
import { counted } from "../format.ts";
import { useRead } from "../hooks.ts";
import { linkTo } from "../route.ts";
import { chunkLink } from "./links.ts";

/** More than this many would push the text out of sight. */
const LINES_UNFOLDED = 2;

/** What is known against a note. The tensions of `shownRun` are left out, since they are among its placements. */
export function Caveats({ id, file, shownRun }: { id: string; file?: string; shownRun?: string }): JSX.Element {
  const { data, error } = useRead("caveats", { id }, ["field", "refs"]);
  const { retired, stale = [], tensions = [] } = data ?? {};
  return (
    <>
      {error && <p class="faint">It could not be checked for stale lines. {error.message}</p>}
      {retired && (
        <p class="caution" role="note">
          <strong>Retired:</strong> {retired}
        </p>
      )}
      {stale.length > 0 && (
        <details class="caution" aria-label="Stale lines" open={stale.length <= LINES_UNFOLDED}>
          <summary>
            <strong>{counted(stale.length, "stale line")}</strong>
          </summary>
          {stale.map(({ line, quote, why, fix }) => (
            <p key={`${line} ${quote}`}>
              <a href={chunkLink(id, { line })}>Line {line}</a> {why ?? (quote && `“${quote}” no longer holds.`)}
              {fix && (
                <>
                  {" "}
                  It should read: <code>{fix}</code>
                </>
              )}{" "}
              <SettleLink {...{ file, line }} />
            </p>
          ))}
        </details>
      )}
      {tensions
        .filter(({ run }) => run !== shownRun)
        .map(({ with: other, title, says, why, run }) => (
          <p key={`${other} ${says}`} class="caution" role="note">
            Conflicts with <a href={chunkLink(other)}>{title}</a>
            {says ? `, which says: “${says}”` : `: ${why}`} <a href={linkTo("review", { run })}>Not yet reviewed</a>{" "}
            <SettleLink file={file} quote={says} />
          </p>
        ))}
    </>
  );
}

import type { JSX } from "preact";
import { linkTo } from "../route.ts";

/** Leads to the open finding at a line of a note, or to its conflict that quotes these words. */
export function SettleLink({ file, line, quote }: { file?: string; line?: number; quote?: string }): JSX.Element {
  return (
    <a class="button small" href={linkTo("findings", { file, line: line?.toString(), quote })}>
      Settle
    </a>
  );
}

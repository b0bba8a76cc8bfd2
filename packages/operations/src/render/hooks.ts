import type { Uninstalled } from "@fieldwork/workspace/hooks/install";
import { lines, repositoryPlace } from "./terminal.ts";

/** What became of the person's own hooks when ours were removed. */
export const renderHooksLeft = ({ restored, set_aside, still_called_by }: Omit<Uninstalled, "removed">): string =>
  lines(
    restored.length > 0 && `Put back your own ${restored.join(", ")}.`,
    ...set_aside.map((file) => `Saved ${file}, which no longer runs.`),
    ...still_called_by.map(
      (file) => `${repositoryPlace({ file })} still runs \`fieldwork hooks run\`. Remove that line yourself.`,
    ),
  );

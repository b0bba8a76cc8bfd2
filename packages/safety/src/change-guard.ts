import type { ChangeGuard } from "@fieldwork/workspace/guards";
import { newCredentials } from "./inspection/credentials.ts";
import { isOrdinary, readChange } from "./inspection/read-change.ts";

/** The wires' code is loaded only for a change that gives them something to look at. */
export const changeGuard: ChangeGuard = {
  async beforeCommit(repository, files) {
    // A copy is of a file that the workspace has already.
    const written = [...files].flatMap(([path, content]) =>
      typeof content === "string" || content instanceof Uint8Array ? [[path, content] as const] : [],
    );
    const found = newCredentials(repository, "HEAD", written);
    if (found.length > 0) await (await import("./inspection/inspect.ts")).refuseCredentials({ repository }, found);
  },
  inspectCheckout: async (workspace) => (await import("./inspection/inspect.ts")).inspectAll(workspace),
  async inspectChange(site, change, listed) {
    const read = await readChange(site, change, false, listed);
    if (isOrdinary(site, read)) return { problems: [], trips: [] };
    return (await import("./inspection/inspect.ts")).inspectChange(site, read, "commit");
  },
};

import type { ChangeGuard } from "@fieldwork/workspace/guards";
import { requireNoCredential, wiresOnChange } from "./inspection/read-change.ts";

export const changeGuard: ChangeGuard = {
  beforeCommit: requireNoCredential,
  inspectCheckout: async (workspace) => (await import("./inspection/inspect.ts")).inspectAll(workspace),
  inspectChange: (site, change, listed) => wiresOnChange(site, change, "commit", listed),
};

import type { ChangeGuard } from "@fieldwork/workspace/guards";
import { requireNoCredential, wiresOnChange } from "./change.ts";

export const changeGuard: ChangeGuard = {
  beforeCommit: requireNoCredential,
  inspectCheckout: async (workspace) => (await import("./inspect.ts")).inspectAll(workspace),
  inspectChange: (site, change, listed) => wiresOnChange(site, change, "commit", listed),
};

import type { ReviewGuard } from "@fieldwork/review/guards";
import { policyOutlook, requireApproved } from "./accepting.ts";

export const reviewGuard: ReviewGuard = {
  authorize: async (repository) => (await import("./rulebook/require-person.ts")).requireNoDispatch(repository),
  approve: requireApproved,
  preview: policyOutlook,
};

import { DRIFT_KINDS, type DriftFinding } from "@fieldwork/core";
import * as z from "zod/mini";

/** A finding as a run's record or a marker holds it. Either may have come from another clone. */
export const driftFinding = z.object({
  id: z.string(),
  kind: z.enum(DRIFT_KINDS),
  file: z.string(),
  line: z.number(),
  column: z.number(),
  text: z.string(),
  quote: z.string(),
  why: z.string(),
  since: z.optional(z.string().check(z.regex(/^[0-9a-f]{40,64}$/))),
  evidence: z.array(z.object({ file: z.string(), line: z.optional(z.number()), quote: z.optional(z.string()) })),
  fix: z.optional(z.object({ text: z.string(), subject: z.string() })),
}) satisfies z.ZodMiniType<DriftFinding>;

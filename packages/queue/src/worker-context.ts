import type { RunSettings } from "@fieldwork/runtime/live-run";
import type { RunResult } from "@fieldwork/runtime/run";
import type { JobData } from "./job-queue.ts";
import type { QueueRemote } from "./queue-remote.ts";
import type { WorkerPermissions } from "./trust.ts";

/** What a worker brings to each job. */
export interface WorkerContext {
  queueRemote: QueueRemote;
  allowed: WorkerPermissions;
  settings: Pick<RunSettings, "builtIns" | "client" | "engine" | "confine" | "onEvent">;
  /** How often a running part asks the remote for stop-lines, and whether it is still wanted. */
  pollMs: number;
  signal: AbortSignal;
  tell(event: PartEvent): void;
}

export type PartEvent = JobData &
  (
    | { type: "started"; of: number }
    | { type: "delivered"; dispatches: RunResult["dispatches"]; refusal?: string }
    /** The remote has no such order, or has the part from another worker. */
    | { type: "unwanted" }
    | { type: "closed" }
  );

import type { CALLS as COMPARE } from "@fieldwork/operations/canvas/compare";
import type { CALLS as FIELD } from "@fieldwork/operations/canvas/field";
import type { CALLS as FINDINGS } from "@fieldwork/operations/canvas/findings";
import type { CALLS as HEALTH } from "@fieldwork/operations/canvas/health";
import type { CALLS as LIVE } from "@fieldwork/operations/canvas/live";
import type { CALLS as REVIEW } from "@fieldwork/operations/canvas/review";

type Calls = typeof FINDINGS & typeof COMPARE & typeof FIELD & typeof HEALTH & typeof LIVE & typeof REVIEW;
type Handler<Name extends keyof Calls> = Calls[Name]["run"];

/** What the page can ask of its server, with the types that the operations there give. */
export type Api = {
  [Name in keyof Calls]: { input: Parameters<Handler<Name>>[0]; output: Awaited<ReturnType<Handler<Name>>> };
};

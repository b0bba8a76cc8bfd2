import type { CALLS } from "@fieldwork/operations/canvas/calls";

type Handler<Name extends keyof typeof CALLS> = (typeof CALLS)[Name]["run"];

/** What the page can ask of its server, with the types that the operations there give. */
export type Api = {
  [Name in keyof typeof CALLS]: { input: Parameters<Handler<Name>>[0]; output: Awaited<ReturnType<Handler<Name>>> };
};

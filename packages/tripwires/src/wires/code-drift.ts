import { cases, type Wire } from "../wire.ts";

export const codeDrift: Wire = {
  name: "code-drift",
  invariant: "The code that is running is the code on disk, for the engine and for each program.",
  source: "A hash of the code when its process started, the same files now, and the process table.",
  window: "From a process's start to its end.",
  limits: "It follows relative imports in JavaScript and Python, but not packages or files that are found at run time.",
  phases: ["live"],
  rung: "summon",
  stopLine: "drift",
  check: ({ code = [] }) =>
    code
      .filter(({ loaded, source }) => loaded !== source)
      .map(({ name, dispatch, loaded, source, changed }) => ({
        condition: `${name} ${loaded}`,
        message: `${name} is running the code ${loaded}, but the code on disk is ${source}: ${changed.join(", ")} changed.`,
        dispatches: dispatch === undefined ? [] : [dispatch],
        identities: { loaded, source },
      })),
  incidents: cases({
    "a service whose script was edited": {
      code: [{ name: "todos", dispatch: "d", loaded: "1111", source: "2222", changed: ["scripts/todos.mjs"] }],
    },
    "an upgrade under a running engine": {
      code: [{ name: "The engine", loaded: "1111", source: "2222", changed: ["fieldwork.cjs"] }],
    },
  }),
  controls: cases({
    "a file saved with no change": { code: [{ name: "todos", loaded: "1111", source: "1111", changed: [] }] },
  }),
};

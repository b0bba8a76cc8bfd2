/**
 * What a user waits for, and how often in a day. The counts are assumed, not measured: one developer who works all day with a
 * connected coding agent. "Changed" means that code was edited or committed since the last look, as it mostly has been.
 */
export const TIMES_A_DAY = {
  "Agent's hooks: shell command": 150,
  "Agent's hooks: read": 200,
  "Agent's hooks: edit": 100,
  "Agent's hook: prompt": 40,
  "Agent's hook: stop": 25,
  "Agent's hook: session start": 8,
  "MCP: start": 8,
  "MCP: search, changed": 15,
  "MCP: search, repeated": 10,
  "MCP: match": 5,
  "MCP: drift": 4,
  "MCP: add": 3,
  "`git commit`": 15,
  "`git push`": 5,
  "`drift`, first": 0.1,
  "`drift`, repeated": 2,
  "`drift`, changed": 3,
  "`drift --staged`": 2,
  "`drift --fix`": 1,
  "`review`": 1,
  "`accept`": 1,
  "`findings`": 1,
  "`settle`": 3,
  "`search`, changed": 3,
  "`search`, repeated": 3,
  "`match`": 2,
  "Page: open": 1,
  "Page: settle": 3,
  "Page: Field view": 1,
  "Page: search": 3,
  "Page: first chart": 0.1,
  "`drift --meaning`": 0.2,
  "`run triad`": 0.1,
} as const;

export type Wait = keyof typeof TIMES_A_DAY;

/** Keeps the time of a wait. It throws unless the answer holds `expected`, which the benchmark has planted. */
export type Keep = (wait: Wait, timed: { ms: number; stdout: string }, expected: string | RegExp) => void;

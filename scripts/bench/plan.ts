import type { Case } from "./figures.ts";
import type { Section } from "./section.ts";

export interface Planned {
  title: string;
  /** Loads on demand, because a large parent is slower to start the processes that are timed. */
  load(): Promise<Section>;
  /** Where it runs unless told otherwise. Everything everywhere takes several times as long. */
  isUsual(where: Case): boolean;
}

const everywhere = (): boolean => true;
const flat = ({ layout }: Case): boolean => layout === "flat";
const small = ({ size }: Case): boolean => size <= 10_000;
const once = (where: Case): boolean => flat(where) && where.size === 10_000;
const flatOrDeep = (where: Case): boolean => flat(where) || where.layout === "history";

/** In the order in which they run. `storage` is early, before other sections have left objects that packing would shrink. */
export const SECTIONS: Record<string, Planned> = {
  index: {
    title: "The index",
    load: async () => (await import("./sections/indexing.ts")).indexing,
    isUsual: everywhere,
  },
  storage: {
    title: "Storage",
    load: async () => (await import("./sections/storage.ts")).storage,
    isUsual: once,
  },
  protocol: {
    title: "Protocol",
    load: async () => (await import("./sections/protocol.ts")).protocol,
    isUsual: everywhere,
  },
  git: { title: "Plain git", load: async () => (await import("./peers/git.ts")).git, isUsual: everywhere },
  mcp: { title: "MCP", load: async () => (await import("./sections/mcp.ts")).mcp, isUsual: flatOrDeep },
  "server-memory": {
    title: "server-memory",
    load: async () => (await import("./peers/server-memory.ts")).serverMemory,
    isUsual: flat,
  },
  commands: {
    title: "Commands",
    load: async () => (await import("./sections/commands.ts")).commands,
    isUsual: (where) => flat(where) || small(where),
  },
  mulch: { title: "Mulch", load: async () => (await import("./peers/mulch.ts")).mulch, isUsual: flat },
  "backlog.md": {
    title: "backlog.md",
    load: async () => (await import("./peers/backlog.ts")).backlog,
    isUsual: (where) => flat(where) && small(where),
  },
  runs: {
    title: "Runs, review and sharing",
    load: async () => (await import("./sections/runs.ts")).runs,
    isUsual: flatOrDeep,
  },
  web: { title: "The canvas's server", load: async () => (await import("./sections/web.ts")).web, isUsual: flatOrDeep },
  canvas: {
    title: "The canvas in a browser",
    load: async () => (await import("./sections/canvas.ts")).canvas,
    isUsual: (where) => flat(where) && small(where),
  },
  watch: { title: "Watch", load: async () => (await import("./sections/watch.ts")).watch, isUsual: flat },
  wires: { title: "What the wires cost", load: async () => (await import("./sections/wires.ts")).wires, isUsual: once },
  patterns: {
    title: "Matching",
    load: async () => (await import("./sections/patterns.ts")).patterns,
    isUsual: once,
  },
  questions: {
    title: "Questions",
    load: async () => (await import("./sections/questions.ts")).questions,
    isUsual: once,
  },
  triad: { title: "The triad", load: async () => (await import("./triad.ts")).triad, isUsual: once },
};

export const USUAL_CASES: Case[] = [
  { size: 1000, layout: "flat" },
  { size: 10_000, layout: "flat" },
  { size: 10_000, layout: "nested" },
  { size: 10_000, layout: "history" },
  { size: 100_000, layout: "flat" },
  { size: 100_000, layout: "nested" },
];

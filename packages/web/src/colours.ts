/** Middle tones, which can be told apart on either theme's background. Red belongs to tensions alone. */
export const TENSION = "#e5484d";

const OF_TYPE = new Map(
  Object.entries({
    question: "#e0991a",
    answer: "#2fa36b",
    whole: "#8b6cf0",
    role: "#c062c9",
    archetype: "#a5794a",
    "thinking-field": "#e0991a",
    material: "#3f8fdc",
    pattern: "#17a5a0",
    purpose: "#d667a6",
    gradient: "#3f8fdc",
    binding: "#17a5a0",
    integration: "#8b6cf0",
    competence: "#6fa52f",
    rewriting: "#d667a6",
    threshold: "#e07b39",
    "trail-laying": "#a5794a",
    relay: "#2fa36b",
    void: "#8794a8",
    decay: "#9a8f5c",
  }),
);

const OTHERS = [
  "#4f7fe0",
  "#8794a8",
  "#17a5a0",
  "#c062c9",
  "#e07b39",
  "#6fa52f",
  "#38a9d9",
  "#a5794a",
  "#d667a6",
  "#7a74d6",
  "#b9a02c",
  "#3d9970",
];

/** A built-in type has a colour of its own. Any other takes one by its `rank` among them. */
export function colourOfType(id: string, rank = 0): string {
  const own = id.startsWith("core/") ? OF_TYPE.get(id.slice("core/".length)) : undefined;
  return own ?? OTHERS[rank % OTHERS.length] ?? TENSION;
}

export const colourOfKind = (kind: string): string =>
  ["tension", "drift", "unfixed"].includes(kind) ? TENSION : colourOfType(`core/${kind}`);

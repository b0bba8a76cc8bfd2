/** The coding agents that Fieldwork can connect. */
export const AGENT_NAMES = ["claude", "codex", "cursor"] as const;

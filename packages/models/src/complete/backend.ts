export const PROVIDERS = ["claude", "codex", "anthropic", "openai"] as const;

export type Provider = (typeof PROVIDERS)[number];
export type CompletionBackend = `${Provider}:${string}` | "agent";

/** A model's name reaches a command line and a run's record, so it cannot look like an option or hold a space. */
const NAME = new RegExp(`^(?:${PROVIDERS.join("|")}):[\\w/][\\w./:@+[\\]-]{0,199}$`);

export function completes(backend: string): backend is CompletionBackend {
  return backend === "agent" || NAME.test(backend);
}

export function parseBackend(backend: Exclude<CompletionBackend, "agent">): { provider: Provider; model: string } {
  const colon = backend.indexOf(":");
  return { provider: backend.slice(0, colon) as Provider, model: backend.slice(colon + 1) };
}

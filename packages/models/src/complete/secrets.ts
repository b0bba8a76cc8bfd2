const SECRET_NAME = /^(?:ANTHROPIC|CLAUDE|OPENAI|CODEX|AZURE|AWS)_.*(?:KEY|TOKEN|SECRET|HEADERS)$/;
/** Also catches a key that a command line keeps for itself, and one that a server has partly masked. */
const KEY_SHAPED = /\bsk-[\w*.-]{4,}|\bBearer\s+\S+|\beyJ[\w.-]{20,}|(?<=\/\/)[^\s/@]+(?=@)/g;
/** Local servers take placeholders such as `none` for a key, and a reply may well use that word. */
const SHORTEST_REAL_KEY = 8;
const MASK = "[redacted]";

function without(text: string, env: NodeJS.ProcessEnv, shortest: number): string {
  return Object.entries(env)
    .flatMap(([name, value = ""]) => (SECRET_NAME.test(name) ? value.split(/[\r\n]/) : []))
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= shortest)
    .sort((a, b) => b.length - a.length)
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

export function redactReply(text: string, env: NodeJS.ProcessEnv): string {
  return without(text, env, SHORTEST_REAL_KEY);
}

export function redactError(text: string, env: NodeJS.ProcessEnv): string {
  return without(text, env, 3).replace(KEY_SHAPED, MASK);
}

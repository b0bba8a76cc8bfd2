import { Git, type Repository } from "@fieldwork/git";

/**
 * Each setting's variable and its key in git's configuration. Neither comes with a clone, as `fieldwork.yaml` does, so
 * a repository cannot choose what runs, what is spent, or where anything is sent.
 */
const SETTINGS = {
  model: ["FIELDWORK_MODEL", "fieldwork.model"],
  usd: ["FIELDWORK_BUDGET_USD", "fieldwork.budgetUsd"],
  tokens: ["FIELDWORK_BUDGET_TOKENS", "fieldwork.budgetTokens"],
  price: ["FIELDWORK_PRICE", "fieldwork.price"],
  timeout: ["FIELDWORK_MODEL_TIMEOUT", "fieldwork.modelTimeout"],
  concurrency: ["FIELDWORK_MODEL_CONCURRENCY", "fieldwork.modelConcurrency"],
  patternSources: ["FIELDWORK_PATTERN_SOURCES", "fieldwork.patternSource"],
  queue: ["FIELDWORK_QUEUE", "fieldwork.queue"],
  driftBlock: ["FIELDWORK_DRIFT_BLOCK", "fieldwork.driftBlock"],
  searchUrl: ["FIELDWORK_SEARCH_URL", "fieldwork.searchUrl"],
  summonCommand: ["FIELDWORK_SUMMON_COMMAND", "fieldwork.summonCommand"],
  summonWebhook: ["FIELDWORK_SUMMON_WEBHOOK", "fieldwork.summonWebhook"],
} as const;

export type SettingName = keyof typeof SETTINGS;

/** Outside a repository there is only the folder. */
type Place = { repository: Repository } | { repository?: Repository; cwd: string };

function valuesOf(place: Place, setting: SettingName): string[] {
  const [variable, key] = SETTINGS[setting];
  const given = process.env[variable];
  if (given) return [given];
  const git = "cwd" in place ? (place.repository?.git ?? new Git(place.cwd)) : place.repository.git;
  return git.configSync(key).map((value) => value.trim());
}

/** What the user has set, in the environment or else in git's configuration. */
export const ownSetting = (place: Place, setting: SettingName): string | undefined =>
  valuesOf(place, setting).at(-1) || undefined;

/** A setting that is a list: one entry a line, or the key given several times. */
export const ownList = (place: Place, setting: SettingName): string[] =>
  valuesOf(place, setting).flatMap((value) => value.split("\n").flatMap((line) => line.trim() || []));

/** Sets it for this clone. */
export async function setOwnSetting({ git }: Repository, setting: SettingName, value: string): Promise<void> {
  await git.run(["config", "--local", "--replace-all", SETTINGS[setting][1], value]);
}

/** How a message tells the user to set it. */
export function namesOf(setting: SettingName): string {
  const [variable, key] = SETTINGS[setting];
  return `${variable} or \`git config ${key}\``;
}

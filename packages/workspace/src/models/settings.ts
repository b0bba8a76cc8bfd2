import { FieldworkError } from "@fieldwork/core";
import type { Limits, Price, Unit } from "@fieldwork/models/complete/budget";
import type { CompleterOptions } from "@fieldwork/models/complete/options";
import { namesOf, ownSetting } from "../settings.ts";
import type { Workspace } from "../workspace.ts";

/** Where models are used. Outside a workspace there is only the folder, and the user's own settings decide. */
export type ModelContext = Pick<Workspace, "cwd"> & Partial<Workspace>;

const DEFAULTS = { usd: 2, tokens: 500_000, timeout: 120, concurrency: 4 };
const AGENT_TIMEOUT = 900;
const DECIMAL = String.raw`\d*\.?\d+`;
const FORMS: Record<keyof typeof DEFAULTS | "price", [pattern: string, described: string]> = {
  usd: [DECIMAL, "a number of dollars"],
  tokens: [String.raw`\d+`, "a whole number"],
  price: [`${DECIMAL}, ?${DECIMAL}`, "the dollars for a million tokens in and out, such as 1,5"],
  timeout: [String.raw`(?=.*[1-9])\d{1,5}(?:\.\d+)?`, "a number of seconds above 0 and below 100000"],
  concurrency: [String.raw`[1-9]\d?`, "a whole number from 1 to 99"],
};

function numbersOf(workspace: ModelContext, setting: keyof typeof FORMS): number[] {
  const [[pattern, described], written] = [FORMS[setting], ownSetting(workspace, setting)];
  if (written === undefined) return [];
  if (new RegExp(`^${pattern}$`).test(written)) return written.split(",").map(Number);
  throw new FieldworkError("USAGE", `${namesOf(setting)} must be ${described}.`);
}

/** The workspace's file may lower a limit. Only the user may raise one. */
function limitOf(workspace: ModelContext, unit: Unit): Limits[Unit] {
  const [allowed = DEFAULTS[unit]] = numbersOf(workspace, unit);
  const asked = workspace.store?.config.budget?.[unit];
  const inFile = `\`budget.${unit}\` in fieldwork.yaml`;
  return asked !== undefined && asked < allowed
    ? { limit: asked, remedy: `Raise ${inFile}.` }
    : { limit: allowed, remedy: `Raise it with ${namesOf(unit)}; ${inFile} can only lower it.` };
}

export type CompletionSettings = Pick<CompleterOptions, "limits" | "price" | "timeoutMs" | "concurrency">;

export function completionSettings(workspace: ModelContext, backend?: string): CompletionSettings {
  const [input, output] = numbersOf(workspace, "price");
  const price: Price | undefined = input === undefined || output === undefined ? undefined : { input, output };
  const [timeout = backend === "agent" ? AGENT_TIMEOUT : DEFAULTS.timeout] = numbersOf(workspace, "timeout");
  const [concurrency = DEFAULTS.concurrency] = numbersOf(workspace, "concurrency");
  const limits = { usd: limitOf(workspace, "usd"), tokens: limitOf(workspace, "tokens") };
  return { limits, price, timeoutMs: timeout * 1000, concurrency };
}

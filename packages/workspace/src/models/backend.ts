import { resolve } from "node:path";
import { CONFIG_FILE, FieldworkError } from "@fieldwork/core";
import { type CompletionBackend, completes, PROVIDERS } from "@fieldwork/models/complete/backend";
import { findRuntime } from "@fieldwork/models/inference/runtime";
import { ownSetting } from "../settings.ts";
import { completionSettings, type ModelContext } from "./settings.ts";

export { completes };
export type Backend = "local" | "lexical" | CompletionBackend;

export const COMPLETION_BACKENDS = ["agent", ...PROVIDERS.map((provider) => `${provider}:<model>`)].join(", ");

/** The backend that the settings name, which may be none that can be used. */
export const backendNamed = (workspace: ModelContext, asked: string | undefined): string =>
  asked || ownSetting(workspace, "model") || workspace.store?.config.model || "local";

export function chooseBackend(workspace: ModelContext, asked: string | undefined): Backend {
  const name = backendNamed(workspace, asked);
  if (name === "lexical") return name;
  // A mistyped setting is refused here, before a run has made any branch.
  if (process.env.FIELDWORK_RUNTIME) findRuntime(process.env);
  if (name === "local") return name;
  if (!completes(name))
    throw new FieldworkError("USAGE", `There is no model backend "${name}".`, {
      hint: `Set --model or FIELDWORK_MODEL to one of local, lexical, ${COMPLETION_BACKENDS}.`,
    });
  if (!asked && !ownSetting(workspace, "model"))
    throw new FieldworkError(
      "USAGE",
      `Only you can choose to send notes to ${name}; a file in the repository cannot.`,
      {
        file: CONFIG_FILE,
        hint: `To agree, pass --model ${name} or run \`git config fieldwork.model ${name}\`. To decline, pass --model local.`,
      },
    );
  completionSettings(workspace);
  return name;
}

/** Refuses the agent as the model of work that no agent attends. */
export function requireNotAgent(workspace: ModelContext, asked: string | undefined, what: string): void {
  if (backendNamed(workspace, asked) === "agent")
    throw new FieldworkError("USAGE", `${what} cannot have your coding agent as its model.`, {
      hint: "Pass another --model, such as local. The agent answers for commands that end, such as `run`, `do` and `drift`.",
    });
}

/** The folder that the user keeps the weights in, if they are not to be fetched. */
export function weightsFolder({ repository, store, cwd }: ModelContext): string | undefined {
  const { FIELDWORK_MODELS_DIR: own } = process.env;
  return own ? resolve(cwd, own) : store?.config.modelsDir && resolve(repository?.root ?? cwd, store.config.modelsDir);
}

import { FieldworkError } from "@fieldwork/core";
import { type Pattern, patternFile, patternId } from "@fieldwork/governance/patterns/pattern";
import type { Grant } from "@fieldwork/runtime/field/member";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import { grantOn, type Scopes } from "@fieldwork/runtime/run";
import type { State } from "@fieldwork/store/store";
import { fieldsOfNotes, lookUp, meanings } from "@fieldwork/workspace/lookup";
import type { Workspace } from "@fieldwork/workspace/workspace";

const TIMEOUT_MS = 3_600_000;

/** Each edits its private checkout, reads its task on stdin, and gets its own keys from the environment. */
const CODING_AGENTS: Record<string, { command(system: string): string[]; env: string[] }> = {
  claude: {
    command: () => [
      "claude",
      "-p",
      "--permission-mode",
      "acceptEdits",
      "--append-system-prompt-file",
      "$FIELDWORK_BRIEFING",
    ],
    env: [
      "ANTHROPIC_API_KEY",
      "ANTHROPIC_AUTH_TOKEN",
      "ANTHROPIC_BASE_URL",
      "CLAUDE_CODE_OAUTH_TOKEN",
      "CLAUDE_CONFIG_DIR",
      // Without these, Claude Code would send notes to Anthropic instead of the user's own cloud provider.
      ...["BEDROCK", "VERTEX", "FOUNDRY"].map((cloud) => `CLAUDE_CODE_USE_${cloud}`),
    ],
  },
  codex: {
    command: (system) => [
      "codex",
      "exec",
      "-s",
      "workspace-write",
      "-c",
      `developer_instructions=${JSON.stringify(system)}`,
      "-",
    ],
    env: ["CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL", "CODEX_HOME"],
  },
};

/** The built-in invocable for `claude` or `codex`, unless the workspace defines an invocable of that name. */
export function codingAgent(
  { field }: State,
  name: string,
  system: string,
): { invocable: Invocable; env: string[] } | undefined {
  const agent = Object.hasOwn(CODING_AGENTS, name) && !field.file(`invocables/${name}`) && CODING_AGENTS[name];
  if (!agent) return undefined;
  return {
    invocable: { name, executable: agent.command(system), mode: "files", timeoutMs: TIMEOUT_MS },
    env: agent.env,
  };
}

/** Grants `--field`, else the pattern's own scopes, else every field of notes. The pattern itself is read-only. */
export function grantFor(
  workspace: Workspace,
  state: State,
  pattern: Pattern,
  options: Scopes & { field?: string },
): Grant {
  const named = options.field === undefined ? pattern.scopes : [options.field];
  const unknown = options.field === undefined && named.find((scope) => meanings(workspace, state, scope).length === 0);
  if (unknown)
    throw new FieldworkError("NOT_FOUND", `${pattern.name} works in "${unknown}", which does not exist.`, {
      file: patternFile(pattern.name),
      hint: "Mend its `scopes`, or say where to work with --field.",
    });
  const scopes = named.length > 0 ? named.map((scope) => lookUp(workspace, state, scope)) : fieldsOfNotes(state);
  const own = patternId(pattern.name);
  const { read, write } = grantOn(workspace, state, own, options);
  const others = write.filter((scope) => scope !== own);
  return { field: scopes[0] ?? others[0] ?? own, read: [...scopes, ...read], write: [...scopes, ...others] };
}

/** The prompt for a program that works in a private checkout. */
export function taskPrompt(
  { layout, field }: State,
  pattern: Pattern,
  instruction: string,
  grant: Grant,
  paths: readonly string[],
): string {
  const places = [
    ...grant.write.map((id) => (field.isFolder(id) ? `${layout.folderOf(id)}/` : (field.file(id)?.path ?? id))),
    ...paths,
  ];
  return [
    `# Instruction\n\n${instruction}`,
    `# Follow the pattern ${pattern.name}\n\n${pattern.description}\n\n${pattern.text}`,
    `# Where\n\nThe files that the pattern names are in patterns/${pattern.name}/. What you save is proposed on a branch for a person to review, so do not commit. Changes are taken only in: ${places.join(", ")}.\n`,
  ].join("\n\n");
}

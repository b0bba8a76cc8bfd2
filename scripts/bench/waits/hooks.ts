import { BIN } from "../../project.ts";
import { type Launched, launch } from "../launch.ts";
import type { Clone } from "./clone.ts";
import type { Keep, Wait } from "./waits.ts";

const CALLS = 3;
/** A hook that has no objection says nothing. */
const SILENCE = /^[{}\s]*$/;

/** One session of Claude Code, as its hooks see it. A tool's time is that of the hook before it and the hook after it. */
export async function hooks(clone: Clone, keep: Keep): Promise<void> {
  const session = { session_id: crypto.randomUUID(), cwd: clone.root };
  const hook = (hook_event_name: string, more?: object): Promise<Launched> =>
    launch(clone.root, [process.execPath, BIN, "hook", "claude"], {
      env: clone.env,
      input: JSON.stringify({ ...session, hook_event_name, ...more }),
    });
  const tool = async (wait: Wait, tool_name: string, tool_input: object, act?: () => void): Promise<void> => {
    const call = { tool_name, tool_input, tool_use_id: crypto.randomUUID() };
    const before = await hook("PreToolUse", call);
    act?.();
    const after = await hook("PostToolUse", { ...call, tool_response: call.tool_use_id });
    keep(wait, { ms: before.ms + after.ms, stdout: before.stdout + after.stdout }, SILENCE);
  };
  clone.editCode();
  clone.commit();
  keep("Agent's hook: session start", await hook("SessionStart"), "leave-secrets-alone");
  keep("Agent's hook: prompt", await hook("UserPromptSubmit", { prompt: "Move the rota." }), SILENCE);
  const file_path = clone.code();
  for (let call = 0; call < CALLS; call++) {
    await tool("Agent's hooks: read", "Read", { file_path, offset: call });
    await tool("Agent's hooks: edit", "Edit", { file_path, new_string: `${call}` }, () => clone.editCode());
    await tool("Agent's hooks: shell command", "Bash", { command: `make test-${call}` });
  }
  clone.commit();
  let fixed = "";
  await tool("Agent's hooks: shell command", "Bash", { command: "make move" }, () => {
    fixed = clone.breakLinks();
  });
  keep("Agent's hook: stop", await hook("Stop"), fixed);
  await hook("SessionEnd");
  clone.commit();
}

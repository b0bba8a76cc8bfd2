import { expect } from "vitest";
import { BIN, type Sandbox } from "./sandbox.ts";

/** A session of a coding agent that was started in `project`, as its hooks see it. */
export function session(project: Sandbox, { id = "s", cwd = project.dir, agent = "claude" } = {}) {
  const here = project.at(cwd);
  here.env.CLAUDE_PROJECT_DIR = project.dir;
  const send = (hook_event_name: string, more = {}) => {
    const event = JSON.stringify({ session_id: id, cwd, hook_event_name, ...more });
    const { stdout, stderr } = here.exec(process.execPath, [BIN, "hook", agent], event);
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  };
  const bash = (command: string) => ({ tool_name: "Bash", tool_input: { command } });
  return {
    env: here.env,
    send,
    begin: (command: string) => send("PreToolUse", bash(command)),
    /** Runs a command, and gives what the agent is told after it. With `shown`, the hooks see another command line. */
    run(command: string, shown = command): string {
      expect(send("PreToolUse", bash(shown))).toEqual({});
      const { status, stderr } = here.exec("sh", ["-c", command]);
      expect(status, stderr).toBe(0);
      return send("PostToolUse", bash(shown)).hookSpecificOutput?.additionalContext ?? "";
    },
    mayWrite(file_path: string): boolean {
      const reply = send("PreToolUse", { tool_name: "Write", tool_input: { file_path } });
      return (reply.permission ?? reply.hookSpecificOutput?.permissionDecision) === undefined;
    },
  };
}

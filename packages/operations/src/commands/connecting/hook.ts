import { answerHook, type HookAnswer } from "@fieldwork/agents/hooks/answer";
import type { AgentName } from "@fieldwork/agents/setup/agent-files";
import { FieldworkError, LIMITS, messageOf } from "@fieldwork/core";
import { readInput } from "@fieldwork/workspace/input";
import { operation, type Person } from "../../operation.ts";
import { agent, workspace } from "./options.ts";

/** Nothing here ever says "allow", which would pass over the agent's own questions to its user. */
function replyOf(agent: AgentName, { event, context, notice, deny, ask, stop, goOn }: HookAnswer): object {
  if (goOn) return agent === "cursor" ? { followup_message: goOn } : { decision: "block", reason: goOn };
  if (agent === "cursor")
    return deny
      ? { permission: "deny", user_message: deny, agent_message: deny }
      : event === "beforeSubmitPrompt"
        ? { continue: true }
        : { additional_context: context };
  const reason = deny ?? ask;
  const specific = reason
    ? { permissionDecision: deny ? "deny" : "ask", permissionDecisionReason: reason }
    : context && { additionalContext: context };
  // Codex takes a refusal that also ends the turn for a broken hook, and then runs the tool.
  const ends = stop && !(deny && agent === "codex");
  return {
    ...(specific && { hookSpecificOutput: { hookEventName: event, ...specific } }),
    ...(notice && { systemMessage: notice }),
    ...(ends && { continue: false, stopReason: stop }),
  };
}

export default operation({
  example: "hook claude < event.json",
  input: { agent, workspace },
  async run({ agent, workspace }, { cwd, launcher }: Person) {
    // A hook starts in whichever folder the agent's shell has moved to.
    const project = process.env.CLAUDE_PROJECT_DIR ?? process.env.CURSOR_PROJECT_DIR;
    try {
      const event = process.stdin.isTTY ? "" : await readInput("-", LIMITS.requestBytes);
      return replyOf(agent, await answerHook({ cwd, project, workspace, launcher }, agent, event));
    } catch (cause) {
      // To an agent, the exit code of wrong usage means "block", which would stop every prompt in a folder that we cannot read.
      throw new FieldworkError("DISPATCH_FAILED", messageOf(cause), { cause });
    }
  },
  text: (reply) => JSON.stringify(reply),
});

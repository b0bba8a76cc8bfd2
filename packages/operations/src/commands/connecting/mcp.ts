import { whyUnguarded } from "@fieldwork/agents/hooks/safeguards";
import { Connection } from "@fieldwork/agents/mcp/connection";
import { folderOf } from "@fieldwork/agents/setup/paths";
import type { RunEvent } from "@fieldwork/runtime/live-run";
import { noticeOf } from "@fieldwork/runtime/run";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { installed } from "../../installation.ts";
import { list, Outcome, operation, option, type Person } from "../../operation.ts";
import { tripHeadline } from "../../render/index.ts";
import { workspace } from "./options.ts";

export default operation({
  example: "mcp --as claude --field notes",
  details:
    "The agent reads your files as they are on disk. Its first write starts a run, and each write is saved before the reply. After you accept or reject that run, the next write starts a new one. A result is at most about 32,000 characters, and its `left_out` says what did not fit. Inside `fieldwork exec`, the server only reads.",
  input: {
    as: option("--as <agent>", "the agent whose policies apply (default: the client's name)"),
    field: list("--field <field>", "a field that may be read and written (default: all of them)"),
    read: list("--read <field>", "another field, folder or note that may be read"),
    workspace,
  },
  async run({ as, field, read, workspace }, person: Person) {
    const cwd = await folderOf(person.cwd, workspace);
    // A folder with no workspace fails here, where the client shows it, and not at the first call.
    const found = await inWorkspace(cwd, async ({ repository, store }) => ({ repository, roots: store.layout.roots }));
    const { CLAUDE_PROJECT_DIR: project, FIELDWORK_DISPATCH: dispatch } = process.env;
    // Inside a run, the agent's files are judged when it ends.
    const remedy =
      (as === "claude" || project !== undefined) && !dispatch
        ? whyUnguarded(found.repository, project ?? person.cwd)
        : undefined;
    const warning =
      remedy &&
      `This session is unguarded: Claude Code runs none of Fieldwork's hooks here, so no policy holds for its edits and commands. ${remedy}, then start Claude Code again.`;
    if (warning) person.tell(warning);
    const onEvent = (event: RunEvent): void =>
      person.tell(event.type === "trip" ? tripHeadline(event.trip) : (noticeOf(event) ?? ""));
    const starter = { ...installed(), model: person.model, signal: new AbortController().signal, onEvent };
    const connect = (client = ""): Connection => {
      const agent = as ?? (client.replace(/[^\w.-]+/g, "-").slice(0, 40) || "agent");
      return new Connection(cwd, { agent, field, read, starter, found });
    };
    await person.serveMcp({ warning, connect });
    return Outcome.printed();
  },
});

import { FieldworkError } from "@fieldwork/core";
import { unportable } from "@fieldwork/store/file-names";
import type { Workspace } from "../workspace.ts";
import { requireVacant } from "./destination.ts";
import { type EditOptions, type Saved, saveFiles } from "./save.ts";

const JAVASCRIPT = `/** @type {typeof import("fieldwork/client")} */
const { invocable } = await import(process.env.FIELDWORK_CLIENT);

// Asks about every note that holds a TODO. Log with console.error: stdout belongs to the protocol.
await invocable(async (client) => {
  const field = await client.field();
  const { chunks } = await client.scope([field], { deep: true });
  for (const note of chunks.items) {
    const [todo] = note.body.text?.match(/\\bTODO\\b.*/) ?? [];
    if (!todo || note.placements.some(({ scope_id }) => scope_id === "core/question")) continue;
    await client.apply({
      chunks: [
        {
          key: \`todo \${note.id} \${todo}\`, // The same key gives the same chunk, so a second run adds nothing.
          body: { text: \`Who will see to "\${todo}"?\` },
          placements: [
            { scope_id: field, type: "instance" },
            { scope_id: "core/question", type: "instance" },
            { scope_id: note.id, type: "relates", kind: "question", why: "The note holds a TODO." },
          ],
        },
      ],
    });
  }
});
`;

const PYTHON = `"""Asks about every note that holds a TODO. Log to stderr: stdout belongs to the protocol."""

import json
import re
import sys


def ask(op, **arguments):
    print(json.dumps({"id": 1, "op": op, **arguments}), flush=True)
    reply = json.loads(sys.stdin.buffer.readline())
    if "error" in reply:
        sys.exit(reply["error"]["message"])
    return reply["result"]


# The dispatch's id is the last argument. It is also a scope, whose body names the field.
field = ask("scope", scopes=[sys.argv[-1]], limit=0)["scope"][0]["body"]["field"]
for note in ask("scope", scopes=[field], deep=True)["chunks"]["items"]:
    todo = re.search(r"\\bTODO\\b.*", note["body"].get("text", ""))
    if not todo or any(placement["scope_id"] == "core/question" for placement in note["placements"]):
        continue
    question = {
        "key": f"todo {note['id']} {todo[0]}",  # The same key gives the same chunk, so a second run adds nothing.
        "body": {"text": f'Who will see to "{todo[0]}"?'},
        "placements": [
            {"scope_id": field, "type": "instance"},
            {"scope_id": "core/question", "type": "instance"},
            {"scope_id": note["id"], "type": "relates", "kind": "question", "why": "The note holds a TODO."},
        ],
    }
    ask("apply", declaration={"chunks": [question]})
`;

const TEMPLATES = {
  javascript: { program: "node", extension: "mjs", code: JAVASCRIPT },
  python: { program: "python3", extension: "py", code: PYTHON },
};

export interface ScaffoldOptions extends EditOptions {
  language: keyof typeof TEMPLATES;
}

/** Writes a small invocable that works as it is, for the person to change. */
export async function scaffold(
  workspace: Workspace,
  name: string,
  options: ScaffoldOptions,
): Promise<Saved & { name: string; script: string }> {
  if (!/^[a-z][a-z0-9-]{0,39}$/.test(name) || unportable(name)) {
    throw new FieldworkError("USAGE", `"${name}" cannot name a program.`, {
      hint: "Use lower-case letters, digits and hyphens.",
    });
  }
  const { program, extension, code } = TEMPLATES[options.language];
  const script = `scripts/invocables/${name}.${extension}`;
  const definition = `---\nexecutable: [${program}, ${script}]\n---\nAsks who will see to each TODO in the field.\n`;
  const files = new Map([
    [`fields/invocables/${name}.md`, definition],
    [script, code],
  ]);
  requireVacant(workspace, [...files.keys()]);
  return { name, script, ...(await saveFiles(workspace.repository, files, `Add the program ${name}`, options)) };
}

import { type Client, FieldworkError } from "@fieldwork/client";
import { GAP } from "./excerpts.ts";

interface Written {
  /** Of the note that it replaces. Without one, it is new. */
  id?: string;
  title?: string;
  text: string;
}

export interface Reply {
  outcome: "done" | "search" | "ask" | "refuse";
  edits?: { id: string; old: string; new: string }[];
  notes?: Written[];
  /** The ids of the notes that a search wants whole. */
  read?: string[];
  /** What was done, the words to search for, the question, or the reason for refusing. */
  message: string;
}

const REPLY_TOKENS = 4000;

const SCHEMA = {
  type: "object",
  properties: {
    outcome: { enum: ["done", "search", "ask", "refuse"] },
    edits: {
      type: "array",
      maxItems: 40,
      items: {
        type: "object",
        properties: { id: { type: "string" }, old: { type: "string", minLength: 1 }, new: { type: "string" } },
        required: ["id", "old", "new"],
      },
    },
    notes: {
      type: "array",
      maxItems: 20,
      items: {
        type: "object",
        properties: { id: { type: "string" }, title: { type: "string" }, text: { type: "string", minLength: 1 } },
        required: ["text"],
      },
    },
    read: { type: "array", maxItems: 5, items: { type: "string" } },
    message: { type: "string" },
  },
  required: ["outcome", "message"],
};

const FORMS = `A note that is \`cut\` shows only some passages, with ${GAP} for the rest. \`other_notes\` are ids of notes that are not shown.

Reply with one outcome:
- done: the work is in \`edits\` and \`notes\`, as markdown, and a person will review it. \`message\` tells them in under 200 characters what you did and what to check. If nothing needs to change, give the message alone.
  - To change a note, give \`edits\`: its \`id\`, an \`old\` passage that it has exactly once, copied with its line breaks, and the \`new\` one. Keep to the note's style. Its links are relative to its \`file\`.
  - To add a note, give its \`title\` and \`text\` in \`notes\`. In a new note, link to another as [[its id]].
  - To replace all of a note that is not cut, give its \`id\` and \`text\` in \`notes\`.
- search: you need more, and \`searches_left\` is not 0. \`message\` holds the words to look for, and \`read\` the ids of any notes to show whole.
- ask: the instruction lacks something that only its giver knows. \`message\` is your question.
- refuse: a policy forbids it, or it takes more than writing notes. \`message\` says why.`;

/** The engine has checked the reply against the schema. A model that cannot keep to one can still write one note. */
export async function replyTo(client: Client, system: string, prompt: string): Promise<Reply> {
  const request = { prompt, max_tokens: REPLY_TOKENS };
  try {
    return (await client.complete({ ...request, system: `${system}\n\n${FORMS}`, schema: SCHEMA })).value as Reply;
  } catch (error) {
    if (!(error instanceof FieldworkError) || error.code !== "MODEL_UNAVAILABLE") throw error;
    const { text } = await client.complete({
      ...request,
      system: `${system}\n\nReply with the result alone, as markdown.`,
    });
    return { outcome: "done", notes: [{ text }], message: "" };
  }
}

import type { Message } from "@fieldwork/core";
import type { Messages } from "@fieldwork/policy/messages/audit";
import { bold, dim, lines, paragraphs, yellow } from "./terminal.ts";

function renderMessage({ kind, from, to, text, at }: Message): string {
  const whom = to.length > 0 ? ` to ${to.join(", ")}` : kind === "view" ? "" : " to the person";
  return lines(
    `  ${dim(at.slice(11, 19))} ${bold(from)}${whom}${kind === "message" ? "" : dim(` (${kind})`)}`,
    text.replace(/^/gm, "    "),
  );
}

export function renderMessages({ messages, total }: Messages): string {
  const conversations = new Map<string, Message[]>();
  for (const message of messages)
    conversations.set(message.conversation, [...(conversations.get(message.conversation) ?? []), message]);
  return paragraphs(
    total > messages.length && dim(`${total - messages.length} earlier messages are left out; --limit shows more.`),
    ...[...conversations].map(([id, said]) =>
      lines(
        `${bold(`Conversation ${id}`)}${said[0]?.on_record ? "" : ` ${yellow("(off the record)")}`}`,
        ...said.map(renderMessage),
      ),
    ),
  );
}

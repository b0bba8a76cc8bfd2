import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { dismiss, type RequestError } from "../failures.ts";

/** Our own messages mark what to type with backticks. */
export function Message({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

/** Shows a failure where it arose, which takes it off the list of those that nobody shows. */
export function Failure({ error }: { error: RequestError | undefined }): JSX.Element | null {
  useLayoutEffect(() => error && dismiss(error), [error]);
  if (!error) return null;
  return (
    <p class="failure" role="alert">
      <Message text={error.message} /> <Message text={error.hint} />
    </p>
  );
}

interface EmptyProps {
  title: string;
  children: ComponentChildren;
  commands?: string[];
}

/** Says why there is nothing to show, and what would change that. */
export function Empty({ title, children, commands }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
      {commands?.[0] && <pre>{commands.join("\n")}</pre>}
    </div>
  );
}

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../hooks.ts";

/** Something to type in a terminal, with a button that copies it. */
export function Command({ text }: { text: string }): JSX.Element {
  const [copied, setCopied] = useState("");
  const act = useAction();
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <span class="command">
      <code>{text}</code>
      <button type="button" class="small quiet" onClick={() => act.run(copy)}>
        {copied === text ? "Copied" : "Copy"}
      </button>
    </span>
  );
}

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { write } from "../requests.ts";
import { Dialog } from "./dialog.tsx";

/** A button that asks for the person's answer to a question. `run` is the one that may have proposed it. */
export function AnswerButton({ question, text, run }: { question: string; text: string; run?: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const [typed, keep] = useKept(`answer ${question}`);
  const act = useAction();
  const work = (): Promise<void> => write("answer", { question, run, text: typed }).then(() => keep(""));
  return (
    <>
      <button type="button" class="small" onClick={() => setOpen(true)}>
        {typed ? "Finish your answer" : "Answer"}
      </button>
      {isOpen && (
        <Dialog
          title="Answer a question"
          onClose={() => setOpen(false)}
          confirm={{ label: "Save the answer", act, work }}
        >
          <p>{text}</p>
          <textarea
            aria-label="Your answer"
            rows={4}
            required
            value={typed}
            onInput={(event) => keep(event.currentTarget.value)}
          />
          <p class="faint">The question and your answer are committed to your branch.</p>
        </Dialog>
      )}
    </>
  );
}

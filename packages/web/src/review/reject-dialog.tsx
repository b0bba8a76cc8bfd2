import type { ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { JSX } from "preact";
import { Dialog } from "../components/dialog.tsx";
import { useAction } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { write } from "../requests.ts";

interface Props {
  sheet: ReviewSheet;
  onClose(): void;
  onRejected(): void;
}

export function RejectDialog({ sheet, onClose, onRejected }: Props): JSX.Element {
  const act = useAction();
  const [why, keepWhy] = useKept(`reason to reject ${sheet.id}`);
  const work = async (): Promise<void> => {
    await write("reject", { run: sheet.id, tip: sheet.tip, why: why || undefined });
    keepWhy("");
    onRejected();
  };
  return (
    <Dialog title="Reject this run?" onClose={onClose} confirm={{ label: "Reject", act, work }}>
      <p>Its findings will not be proposed again unless their notes change. Its branch stays.</p>
      <input
        aria-label="Why"
        placeholder="Why (optional)"
        autocomplete="off"
        value={why}
        onInput={(event) => keepWhy(event.currentTarget.value)}
      />
    </Dialog>
  );
}

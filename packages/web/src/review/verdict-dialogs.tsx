import type { Card, ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { Accepted } from "@fieldwork/review/accept";
import type { JSX } from "preact";
import { Dialog } from "../components/dialog.tsx";
import { counted } from "../format.ts";
import { useAction } from "../hooks.ts";
import { write } from "../requests.ts";

interface AcceptProps {
  sheet: ReviewSheet;
  kept: Card[];
  dropped: Card[];
  showAgain(): void;
  onClose(): void;
  onAccepted(accepted: Accepted): void;
}

export function AcceptDialog({ sheet, kept, dropped, showAgain, onClose, onAccepted }: AcceptProps): JSX.Element {
  const act = useAction();
  const { conflicts = [], notes = [], dropped: unfit = [] } = sheet.outlook ?? {};
  const leftOut = unfit.filter((each) => kept.some(({ number }) => number === each.number));
  const work = async (form: FormData): Promise<void> => {
    const settle: Record<string, "mine" | "theirs"> = {};
    for (const [path, side] of form) if (side === "mine" || side === "theirs") settle[path] = side;
    const without = dropped.map(({ commit, id }) => commit ?? id);
    onAccepted(await write("accept", { run: sheet.id, tip: sheet.tip, without, settle }));
    showAgain();
  };
  return (
    <Dialog
      title={`Accept ${counted(kept.length, "finding")}?`}
      onClose={onClose}
      confirm={{ label: "Accept", act, work }}
    >
      <p>
        This merges into your current branch.
        {dropped.length > 0 &&
          ` What you dropped (${dropped.map(({ number }) => number).join(", ")}) will not be proposed again.`}
        {notes.length > 0 &&
          ` Your changes to these files are committed first, if a finding that you keep rests on them: ${notes.join(", ")}.`}
      </p>
      {leftOut.map(({ number, reason }) => (
        <p key={number} class="warning">
          As things stand, finding {number} will be left out: {reason}.
        </p>
      ))}
      {conflicts.map(({ path }) => (
        <label key={path}>
          Both sides changed <code>{path}</code>
          <select name={path}>
            <option value="">Choose whose lines win</option>
            <option value="mine">This branch's</option>
            <option value="theirs">The run's</option>
          </select>
        </label>
      ))}
      {act.error && (
        <button
          type="button"
          class="small"
          onClick={() => {
            showAgain();
            onClose();
          }}
        >
          Show it again
        </button>
      )}
    </Dialog>
  );
}

type RejectProps = Pick<AcceptProps, "sheet" | "onClose"> & { onRejected(): void };

export function RejectDialog({ sheet, onClose, onRejected }: RejectProps): JSX.Element {
  const act = useAction();
  const work = (form: FormData): Promise<void> =>
    write("reject", { run: sheet.id, tip: sheet.tip, why: String(form.get("why")) || undefined }).then(onRejected);
  return (
    <Dialog title="Reject this run?" onClose={onClose} confirm={{ label: "Reject", act, work }}>
      <p>Its findings will not be proposed again unless their notes change. Its branch stays.</p>
      <input name="why" aria-label="Why" placeholder="Why (optional)" autocomplete="off" />
    </Dialog>
  );
}

import { nounFor } from "@fieldwork/core";
import type { ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { Accepted } from "@fieldwork/review/accept";
import type { Outlook, Remark } from "@fieldwork/review/review";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Dialog } from "../components/dialog.tsx";
import { Failure } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { type Action, useAction } from "../hooks.ts";
import { write } from "../requests.ts";
import type { Planning } from "./plan.ts";

interface Props {
  sheet: ReviewSheet;
  planning: Planning;
  onClose(): void;
  onAccepted(accepted: Accepted): void;
}

/** Shows the plan, and accepts that plan or nothing. */
export function AcceptDialog({ sheet, planning, onClose, onAccepted }: Props): JSX.Element {
  const { plan, isCurrent, isBehind, error, choices, dropped, refresh } = planning;
  const { outlook } = plan;
  const act = useAction();
  const work = async (): Promise<void> => {
    const agreed = outlook?.key ?? "none";
    onAccepted(await write("accept", { run: sheet.id, tip: sheet.tip, agreed, ...choices }).finally(refresh));
  };
  // Until the plan for these choices is on show, there is nothing to agree to.
  const isPlanning = !isCurrent && !isBehind && !error;
  const held: Action = { ...act, busy: true, submit: () => (event) => event.preventDefault() };
  const taken = outlook?.taken.length ?? 0;
  const isDismissal = taken === 0 && dropped.length > 0;
  const label = isDismissal ? "Dismiss" : "Accept";
  const canConfirm = isPlanning || (isCurrent && outlook && (taken > 0 || isDismissal));
  return (
    <Dialog
      title={`${label} ${counted(isDismissal ? dropped.length : taken, "finding")}?`}
      onClose={onClose}
      confirm={canConfirm ? { label, act: isPlanning ? held : act, work } : undefined}
    >
      <div class="plan" aria-busy={isPlanning}>
        <Failure error={error} />
        {isBehind && <p class="caution">This run has changed since it was shown. Close this, and show it again.</p>}
        {useHasMoved(planning) && !act.busy && (
          <p class="caution" role="status">
            The branch or its notes changed while this was open. This is what accepting would do now.
          </p>
        )}
        <Sides planning={planning} />
        {outlook ? (
          <>
            <Obstacles outlook={outlook} planning={planning} sheet={sheet} />
            <Remarks title="Left out" remarks={outlook.dropped.filter(({ number }) => !isAmong(dropped, number))} />
            <Remarks title="Taken in part" remarks={outlook.in_part} />
            {dropped.length > 0 && (
              <p>
                You dropped {nounFor(dropped.length, "finding")} {dropped.map(({ number }) => number).join(", ")}, which
                will not be proposed again.
              </p>
            )}
            {outlook.notes.length > 0 && (
              <p>
                Your changes to these files are committed first, as findings rest on them: {outlook.notes.join(", ")}.
              </p>
            )}
            {outlook.conflicts.length === 0 && <Commits outlook={outlook} />}
          </>
        ) : (
          <p>Nothing of this run is left to accept.</p>
        )}
      </div>
    </Dialog>
  );
}

const isAmong = (findings: readonly { number: number }[], number: number): boolean =>
  findings.some((each) => each.number === number);

/** Whether the plan has changed, though the choices have not. */
function useHasMoved({ plan, isCurrent, choices }: Planning): boolean {
  const first = useRef<{ asked?: string; key?: string }>({});
  const asked = JSON.stringify(choices);
  if (isCurrent && first.current.asked !== asked) first.current = { asked, key: plan.outlook?.key };
  return isCurrent && first.current.key !== plan.outlook?.key;
}

function Sides({ planning: { plan, choices, setSides } }: { planning: Planning }): JSX.Element {
  // A conflict leaves the plan once it has a side, and its lines are still needed to think again.
  const { current: seen } = useRef(new Map<string, string>());
  for (const { path, lines } of plan.contested) seen.set(path, lines);
  const paths = new Set([...Object.keys(choices.settle), ...plan.contested.map(({ path }) => path)]);
  const choose = (path: string, side: string): void => {
    const { [path]: _, ...others } = choices.settle;
    setSides(side === "mine" || side === "theirs" ? { ...others, [path]: side } : others);
  };
  return (
    <>
      {[...paths].sort().map((path) => (
        <label key={path}>
          <span>
            Both sides changed <code>{path}</code>
          </span>
          {seen.has(path) && <pre>{seen.get(path)}</pre>}
          <select value={choices.settle[path] ?? ""} onChange={(event) => choose(path, event.currentTarget.value)}>
            <option value="">Choose whose lines win</option>
            <option value="mine">Mine: this branch's</option>
            <option value="theirs">Theirs: the run's</option>
          </select>
        </label>
      ))}
    </>
  );
}

/** What `accept` would refuse over. */
function Obstacles({
  outlook: { problems, culprits, unsaved = [] },
  planning: { dropped, setDropped },
  sheet,
}: Pick<Props, "sheet" | "planning"> & { outlook: Outlook }): JSX.Element {
  const blamed = sheet.sections.flatMap(({ cards }) => cards).filter(({ number }) => culprits.includes(number));
  return (
    <>
      {unsaved.length > 0 && (
        <p class="caution">
          It cannot be accepted until you commit or put away your work in {unsaved.map(({ path }) => path).join(", ")}.
        </p>
      )}
      {problems.length > 0 && (
        <p class="caution">
          It cannot be accepted as it is, since it would break this branch:{"\n"}
          {problems.map(({ message }) => `${message}\n`)}
          {blamed.length > 0 && (
            <button type="button" class="small" onClick={() => setDropped([...dropped, ...blamed])}>
              Drop {culprits.join(", ")}
            </button>
          )}
        </p>
      )}
    </>
  );
}

function Remarks({ title, remarks }: { title: string; remarks: Remark[] }): JSX.Element | null {
  if (remarks.length === 0) return null;
  return (
    <>
      <p class="warning">{title}:</p>
      <ul aria-label={title}>
        {remarks.map(({ number, summary, reason }) => (
          <li key={number}>
            {number}. {summary}: <span class="warning">{reason}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

function Commits({ outlook: { commits, branch } }: { outlook: Outlook }): JSX.Element {
  if (commits.length === 0) return <p>Nothing will be committed.</p>;
  return (
    <>
      <p>
        {counted(commits.length, "commit")} will land on {branch ? <code>{branch}</code> : "the detached HEAD"}:
      </p>
      <ol aria-label="Commits">
        {commits.map((subject, at) => (
          <li key={at}>{subject}</li>
        ))}
      </ol>
    </>
  );
}

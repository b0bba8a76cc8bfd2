import { aroundQuote, placeOf } from "@fieldwork/core";
import type { Choice, Decision, OpenFinding, Side } from "@fieldwork/findings/finding";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { LineChange } from "../review/line-change.tsx";

interface Props {
  finding: OpenFinding;
  /** Resolves to whether it was carried out. */
  onDecide(decision: Decision, commit: boolean): Promise<boolean>;
  onLater(): void;
  /** How many findings its file has, and what lets them all stand. */
  inFile: { count: number; letStand(): void };
}

const OPTIONS_SHOWN = 6;

/** What a choice does, where its diff does not say it all. */
function explanation(
  { kind, markers }: OpenFinding,
  choice: Choice,
  side: Side | undefined,
  isTyping: boolean,
): string | undefined {
  if (!side)
    return `No document changes, and it stays quiet until its words do. ${markers.length > 0 ? "A commit removes its marker." : "That is noted in Fieldwork's ledger, outside your branch."}`;
  if (choice.isAnswer)
    return "The question and your answer are committed as two linked notes under fields/. The document stays as it is.";
  if (kind !== "conflict") return undefined;
  if (!isTyping) return `Then ${placeOf(side)} should read:`;
  return `${choice.offer ? "" : "The differing words are not plain. "}Write how ${placeOf(side)} should read.`;
}

/** The verbs of one finding. A key shows what a verb would do, and only a second one does it. */
export function Verbs({ finding, onDecide, onLater, inFile }: Props): JSX.Element {
  const { id, kind, sides, choices = [] } = finding;
  // The key of a choice, and then the text that was typed for it.
  const [kept, keep] = useKept(`typed ${id}`);
  const [{ key, isTyping, turn }, setState] = useState({ key: kept.charAt(0) || "f", isTyping: kept !== "", turn: 0 });
  const [picked, setPicked] = useState(0);
  const choice = choices.find((each) => each.key === key);
  const side = sides[choice?.side ?? -1];
  const typed = kept.startsWith(key) ? kept.slice(1) : side && !choice?.isAnswer ? side.text : "";

  const decisionOf = ({ isAnswer, offer, options }: Choice): Decision | undefined => {
    if (!side) return { stands: true };
    if (isAnswer) return typed.trim() ? { answer: typed } : undefined;
    if (offer && !isTyping) return { edit: offer };
    const { file, line, text } = side;
    const [before, after] = aroundQuote(side);
    const to = options ? before + options[picked]?.words + after : typed;
    return to === text ? undefined : { edit: { file, line, from: text, to: to || null } };
  };
  const decision = choice && decisionOf(choice);
  const edit = decision && "edit" in decision ? decision.edit : undefined;
  const commits = choice?.isAnswer === true || !side?.isUncommitted;
  const offersFile = choice !== undefined && !side && inFile.count > 1;
  const confirm = (): void => void (decision && onDecide(decision, commits).then((isDone) => isDone && keep("")));
  const choose = (next: Choice, types = next.side !== undefined && !next.offer && !next.options): void =>
    setState({ key: next.key, isTyping: types, turn: turn + 1 });

  const root = useRef<HTMLDivElement>(null);
  const [box, list] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLSelectElement>(null)];
  useLayoutEffect(() => {
    if (turn === 0) return;
    root.current?.scrollIntoView({ block: "nearest" });
    if (!side) return;
    (box.current ?? list.current)?.focus();
    // Typing then replaces the stale words, or goes on after a passage that lacks its reason.
    const [start, end] = [side.column - 1, side.column - 1 + side.quote.length];
    if (typed === side.text) box.current?.setSelectionRange(kind === "question" ? end : start, end);
  }, [turn]);
  useKeys({
    w: () => choice && side && choose(choice, true),
    ...Object.fromEntries(choices.map((each) => [each.key, () => choose(each)])),
    y: confirm,
    Y: () => offersFile && inFile.letStand(),
    n: onLater,
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    confirm();
  };
  const said = choice && explanation(finding, choice, side, isTyping);
  return (
    <div ref={root} class="verbs">
      <div class="choices">
        {choices.map((each) => (
          <button
            key={each.key}
            type="button"
            class="small"
            aria-pressed={each === choice}
            onClick={() => choose(each)}
          >
            <kbd>{each.key}</kbd> {each.label}
          </button>
        ))}
        <button type="button" class="small" onClick={onLater}>
          <kbd>n</kbd> Not now
        </button>
      </div>
      {said && <p class="faint">{said}</p>}
      {choice?.options && (
        <select
          ref={list}
          aria-label="Heading"
          size={OPTIONS_SHOWN}
          value={picked}
          onChange={(event) => setPicked(event.currentTarget.selectedIndex)}
          onKeyDown={onKeyDown}
        >
          {choice.options.map(({ label, words }, at) => (
            <option key={words} value={at}>
              {label}
            </option>
          ))}
        </select>
      )}
      {choice && isTyping && (
        <textarea
          ref={box}
          aria-label={choice.isAnswer ? "Your answer" : "Your line"}
          class={choice.isAnswer ? "" : "source"}
          rows={2}
          value={typed}
          onInput={(event) => keep(key + event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      )}
      {edit && <LineChange before={edit.from} after={edit.to ?? ""} />}
      {choice && (
        <div class="choices">
          <button type="button" class="small primary" disabled={!decision} onClick={confirm}>
            <kbd>{isTyping || choice.options ? "Enter" : "y"}</kbd>{" "}
            {!side ? "Confirm" : commits ? "Commit" : "Save without a commit"}
          </button>
          {kind === "conflict" && side && !isTyping && (
            <button type="button" class="small" onClick={() => choose(choice, true)}>
              <kbd>w</kbd> Write my own line
            </button>
          )}
          {offersFile && (
            <button type="button" class="small" onClick={inFile.letStand}>
              <kbd>Y</kbd> All {inFile.count} in this file stand
            </button>
          )}
          {!commits && <small class="warning">{side?.file} has edits that you have not committed.</small>}
        </div>
      )}
    </div>
  );
}

import type { Choice, Decision, OpenFinding } from "@fieldwork/findings/finding";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { LineChange } from "../review/line-change.tsx";
import { placeOf } from "./card.tsx";

interface Props {
  finding: OpenFinding;
  /** Resolves to whether it was carried out. */
  onDecide(decision: Decision, commit: boolean): Promise<boolean>;
  onLater(): void;
}

/** A person's own lines, and the position of the side that they are for. */
function useOwnText(id: string): [{ side: number; text: string } | undefined, (side?: number, text?: string) => void] {
  const [kept, keep] = useKept(`line ${id}`);
  const own = kept ? { side: Number(kept.charAt(0)), text: kept.slice(1) } : undefined;
  return [own, (side, text) => keep(side === undefined ? "" : `${side}${text}`)];
}

/** The verbs of one finding. Nothing is committed that has not been on show as a diff. */
export function Verbs({ finding, onDecide, onLater }: Props): JSX.Element {
  const { id, kind, sides, question, choices = [] } = finding;
  const [own, keepOwn] = useOwnText(id);
  const isOwn = ({ side, offer }: Choice): boolean => side === own?.side && (kind !== "stale" || !offer);
  const [chosen, setChosen] = useState(own ? choices.find(isOwn)?.key : "f");
  const choice = choices.find(({ key }) => key === chosen);
  const [isTyping, setTyping] = useState(own !== undefined);
  const [focusing, setFocusing] = useState(0);
  const box = useRef<HTMLTextAreaElement>(null);
  const side = sides[choice?.side ?? -1];
  const offer = isTyping ? undefined : choice?.offer;
  const fix = choices.find(
    (each) => each.side === choice?.side && each.offer?.to && (kind !== "stale" || each.key === "f"),
  )?.offer;
  const start = question || !side ? "" : fix ? side.text.replace(fix.from, () => fix.to ?? "") : side.text;
  const typed = own && own.side === choice?.side ? own.text : start;
  const edit =
    offer ?? (side && { file: side.file, line: side.line, from: side.text, to: typed === "" ? null : typed });
  const isReady = question ? typed.trim() !== "" : edit !== undefined && edit.to !== edit.from;
  const commits = question !== undefined || !side?.isUncommitted;

  const choose = (next: Choice | undefined, typing = !next?.offer): void => {
    if (!next) return;
    if (next.side === undefined) return void onDecide({ stands: true }, true);
    setChosen(next.key);
    setTyping(typing);
    if (typing) setFocusing(focusing + 1);
  };
  const confirm = (): void => {
    if (!isReady || !edit) return;
    void onDecide(question ? { answer: typed } : { edit }, commits).then((isDone) => isDone && keepOwn());
  };
  useLayoutEffect(() => {
    if (focusing === 0 || !side) return;
    box.current?.focus();
    // Typing then replaces the stale words.
    if (typed === side.text) box.current?.setSelectionRange(side.column - 1, side.column - 1 + side.quote.length);
  }, [focusing]);
  useKeys({
    w: () => choose(choice, true),
    ...Object.fromEntries(choices.map((each) => [each.key, () => choose(each)])),
    y: confirm,
    n: onLater,
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    confirm();
  };
  return (
    <div class="verbs">
      <div class="choices">
        {choices.map((each) => (
          <button
            key={each.key}
            type="button"
            class="small"
            aria-pressed={each.side === undefined ? undefined : each === choice}
            onClick={() => choose(each)}
          >
            <kbd>{each.key}</kbd> {each.label}
          </button>
        ))}
        <button type="button" class="small" onClick={onLater}>
          <kbd>n</kbd> Not now
        </button>
      </div>
      {side && kind === "conflict" && (
        <p class="faint">
          {offer ? "Then " : choice?.offer ? "" : "The differing words are not plain. "}
          {offer ? "" : "Write how "}
          <code>{placeOf(side)}</code> should read{offer ? ":" : "."}
        </p>
      )}
      {side && !offer && (
        <textarea
          ref={box}
          aria-label={question ? "Your answer" : "Your line"}
          class={question ? "" : "source"}
          rows={2}
          value={typed}
          onInput={(event) => keepOwn(choice?.side, event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      )}
      {edit && isReady && !question && <LineChange before={edit.from} after={edit.to ?? ""} />}
      {side && (
        <div class="choices">
          <button type="button" class="small primary" disabled={!isReady} onClick={confirm}>
            <kbd>{offer ? "y" : "Enter"}</kbd> {commits ? "Commit" : "Save without a commit"}
          </button>
          {offer && kind === "conflict" && (
            <button type="button" class="small" onClick={() => choose(choice, true)}>
              <kbd>w</kbd> Write my own line
            </button>
          )}
          {!commits && <small class="warning">{side.file} has edits that you have not committed.</small>}
        </div>
      )}
    </div>
  );
}

import type { Choices } from "@fieldwork/canvas/choices";
import type { Unmatched } from "@fieldwork/canvas/instruct";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure } from "../components/notices.tsx";
import { useAction } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { write } from "../requests.ts";
import { linkTo, navigate } from "../route.ts";
import { NoMatch } from "./no-match.tsx";

/** No invocable's name has a slash in it. */
const [THINK, DO] = ["/think", "/do"];

/** The work that takes a person's words, and a model that can write. */
const TASKS = new Map([
  [THINK, { title: "think about a question", label: "Question", placeholder: "The question" }],
  [DO, { title: "carry out an instruction", label: "Instruction", placeholder: "What is to be done" }],
]);

/** A kept choice, unless it is no longer on offer. */
function useChoice(name: string, offered: readonly string[]): [string, (value: string) => void] {
  const [kept, keep] = useKept(name);
  return [offered.includes(kept) ? kept : (offered[0] ?? ""), keep];
}

export function StartForm({ choices: { fields, invocables, completes, isBare } }: { choices: Choices }): JSX.Element {
  const lack = isBare ? "fieldwork init" : completes ? undefined : "--model";
  const [work, setWork] = useChoice("work", [...invocables, ...(lack ? [] : TASKS.keys())]);
  const places = work === DO ? ["", ...fields] : fields;
  const [field, setField] = useChoice(work === DO ? "field of do" : "field", places);
  const [text, keepText] = useKept(work);
  const [more, keepMore] = useKept("clarification");
  const [unmatched, setUnmatched] = useState<Unmatched>();
  const act = useAction();
  const task = TASKS.get(work);
  const isClarifying = work === DO && (unmatched !== undefined || more !== "");
  const stopClarifying = (): void => {
    setUnmatched(undefined);
    keepMore("");
  };
  const start = async (pattern?: string): Promise<void> => {
    const where = { field: field || undefined };
    const started = await (work === DO
      ? write("do", { ...where, instruction: text, pattern, clarify: more.trim() || undefined })
      : work === THINK
        ? write("think", { ...where, question: text })
        : write("start", { field, invocables: [work] }));
    if (!("run" in started)) return setUnmatched(started);
    keepText("");
    if (work === DO) stopClarifying();
    navigate(linkTo("live", { run: started.run }));
  };
  return (
    <form class="starter" aria-label="Start a run" onSubmit={act.submit(() => start())}>
      <h2>Start a run</h2>
      <select aria-label="Program" value={work} onChange={(event) => setWork(event.currentTarget.value)}>
        {invocables.map((name) => (
          <option key={name}>{name}</option>
        ))}
        {[...TASKS].map(([value, { title }]) => (
          <option key={value} value={value} disabled={lack !== undefined}>
            {title}
            {lack && ` (needs ${lack})`}
          </option>
        ))}
      </select>
      {task && (
        <textarea
          aria-label={task.label}
          placeholder={task.placeholder}
          rows={3}
          required
          value={text}
          onInput={(event) => keepText(event.currentTarget.value)}
        />
      )}
      {fields.length > 0 ? (
        <select aria-label="Field" value={field} onChange={(event) => setField(event.currentTarget.value)}>
          {places.map((name) => (
            <option key={name} value={name}>
              {name || "wherever the pattern works"}
            </option>
          ))}
        </select>
      ) : (
        <p class="faint">There is no field of notes to work on yet.</p>
      )}
      {isClarifying && unmatched && (
        <NoMatch unmatched={unmatched} onFollow={(pattern) => act.run(() => start(pattern))} />
      )}
      {isClarifying && (
        <textarea
          aria-label="Say more"
          placeholder="Say more"
          rows={2}
          value={more}
          onInput={(event) => keepMore(event.currentTarget.value)}
        />
      )}
      <button type="submit" disabled={fields.length === 0 && !task} aria-disabled={act.busy}>
        {act.busy ? "Starting…" : isClarifying ? "Try again" : "Start"}
      </button>
      {isClarifying && (
        <button type="button" class="quiet" onClick={stopClarifying}>
          Stop here
        </button>
      )}
      <Failure error={act.error} />
    </form>
  );
}

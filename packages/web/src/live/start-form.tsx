import type { Choices } from "@fieldwork/canvas/choices";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure } from "../components/notices.tsx";
import { useAction } from "../hooks.ts";
import { write } from "../requests.ts";
import { linkTo, navigate } from "../route.ts";

/** No invocable's name has a slash in it. */
const THINK = "/think";

export function StartForm({ choices: { fields, invocables, completes } }: { choices: Choices }): JSX.Element {
  const [work, setWork] = useState("triad");
  const act = useAction();
  const start = async (form: FormData): Promise<void> => {
    const field = form.get("field")?.toString();
    const { run } = await (work === THINK
      ? write("think", { field, question: String(form.get("question")) })
      : write("start", { field: field ?? "", invocables: [work] }));
    navigate(linkTo("live", { run }));
  };
  return (
    <form class="starter" aria-label="Start a run" onSubmit={act.submit(start)}>
      <h2>Start a run</h2>
      <select aria-label="Invocable" value={work} onChange={(event) => setWork(event.currentTarget.value)}>
        {invocables.map((name) => (
          <option key={name}>{name}</option>
        ))}
        <option value={THINK} disabled={!completes}>
          think about a question{completes ? "" : " (needs --model)"}
        </option>
      </select>
      {work === THINK && (
        <textarea name="question" aria-label="Question" placeholder="The question" rows={3} required />
      )}
      {fields.length > 0 ? (
        <select name="field" aria-label="Field">
          {fields.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      ) : (
        <p class="faint">There is no field of notes to work on yet.</p>
      )}
      <button type="submit" disabled={fields.length === 0 && work !== THINK} aria-disabled={act.busy}>
        {act.busy ? "Starting…" : "Start"}
      </button>
      <Failure error={act.error} />
    </form>
  );
}

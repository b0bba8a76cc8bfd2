import type { AddedThought } from "@fieldwork/canvas/actions";
import type { Choices } from "@fieldwork/canvas/choices";
import type { Lanes } from "@fieldwork/canvas/lanes";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Failure } from "../components/notices.tsx";
import { useAction, useKeys } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { write } from "../requests.ts";
import { linkTo } from "../route.ts";

/** Where the person writes into the field that the run works on. */
export function ThoughtForm({ choices, lanes }: { choices: Choices; lanes: Lanes | undefined }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [added, setAdded] = useState<AddedThought>();
  const [text, keep] = useKept("thought");
  const act = useAction();
  useKeys({ i: () => input.current?.focus() });
  const isThinking = lanes?.question !== undefined;
  const worked = isThinking
    ? [lanes.field]
    : choices.fields.filter((field) => lanes?.field.split(", ").includes(field));
  const fields = [...new Set([...worked, ...choices.fields])];
  const add = async (form: FormData): Promise<void> => {
    const [field = "", type] = ["field", "type"].map((name) => String(form.get(name)));
    setAdded(undefined);
    setAdded(await write("thought", { field, run: lanes?.run, type: type || undefined, text }));
    // The person may have begun the next one meanwhile.
    if ((input.current?.value ?? text) === text) keep("");
  };
  if (choices.isBare)
    return (
      <p class="composer faint">
        Runs read this repository's documents as they are. To add thoughts, answer questions or give instructions, run{" "}
        <code>fieldwork init</code> first.
      </p>
    );
  return (
    <form class="composer" aria-label="Add a thought" onSubmit={act.submit(add)}>
      <div>
        <input
          ref={input}
          value={text}
          onInput={(event) => keep(event.currentTarget.value)}
          aria-label="Your thought"
          placeholder="Add a thought of your own"
          autocomplete="off"
          required
        />
        <select key={isThinking} name="type" aria-label="Type of thought">
          {!isThinking && <option value="">plain note</option>}
          {choices.types.map(({ name, text }) => (
            <option key={name} title={text}>
              {name}
            </option>
          ))}
        </select>
        <select key={fields[0]} name="field" aria-label="Into the field">
          {(fields.length > 0 ? fields : ["notes"]).map((field) => (
            <option key={field} value={field}>
              in {isThinking && field === lanes.field ? "this question" : field}
            </option>
          ))}
        </select>
        <button type="submit" aria-disabled={act.busy}>
          Add
        </button>
      </div>
      <Failure error={act.error} />
      {added && (
        <p class="faint" role="status">
          {added.run ? "It has joined the run." : "Committed to your branch."}{" "}
          <a href={linkTo("field", { chunk: added.id, run: added.run })}>See it in the field</a>
        </p>
      )}
    </form>
  );
}

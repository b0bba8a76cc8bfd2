import { FieldworkError, THINKING_FIELD } from "@fieldwork/core";
import { cancellableRuns, requestCancelling } from "@fieldwork/runtime/cancelling";
import { decode } from "@fieldwork/store/format/text";
import { interject } from "@fieldwork/thinking/inbox";
import { thoughtTypes, typeNamed } from "@fieldwork/thinking/types";
import { add } from "@fieldwork/workspace/edits/add";
import { readNewNote } from "@fieldwork/workspace/edits/new-note";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Canvas } from "./canvas.ts";

export function cancel({ repository, journals }: Canvas, run: string): { run: string } {
  if (!journals.get(run)) throw new FieldworkError("NOT_FOUND", `Run ${run} is not at work on this machine.`);
  if (!cancellableRuns(repository).has(run))
    throw new FieldworkError("CONFLICT", `Run ${run} cannot be cancelled from here, or is ending already.`, {
      hint: "Stop it where it was started.",
    });
  requestCancelling(repository, run);
  return { run };
}

export interface ThoughtDraft {
  field: string;
  /** The run that the person is looking at. */
  run?: string;
  /** Without one, it is a plain note. */
  type?: string;
  text: string;
}

export interface AddedThought {
  id: string;
  /** Set when it went into a run that is thinking, and not into the checkout. */
  run?: string;
}

/** A thought joins the run while that is thinking. At any other time it is committed as a note, or refused. */
export async function addThought(canvas: Canvas, { field, run, type, text }: ThoughtDraft): Promise<AddedThought> {
  const { repository, journals } = canvas;
  const shown = run === undefined ? undefined : await canvas.feedOf(run);
  const isThinking = shown?.record.field === field && shown.feed.field.typesOf(field).includes(THINKING_FIELD);
  if (isThinking && journals.get(shown.record.run)) return interject(repository, text, { type, to: shown.record.run });
  return inCheckout(repository.root, async (workspace) => {
    const { field: working } = await workspace.store.working();
    if (isThinking && !working.file(field))
      throw new FieldworkError("CONFLICT", `Run ${shown.record.run} has ended, and its question is not accepted yet.`, {
        hint: "Accept it under Review, and add the thought then.",
      });
    const types = type === undefined ? [] : [typeNamed(thoughtTypes(working), type).id];
    const scopes = working.typesOf(field);
    // A thinking field is no folder, so the note goes beside it.
    const home = scopes.includes(THINKING_FIELD) ? scopes.find((scope) => working.isFolder(scope)) : undefined;
    return add(workspace, home ?? field, readNewNote(decode(text)), {
      commit: true,
      mustCommit: true,
      instance: home ? [field, ...types] : types,
    });
  });
}

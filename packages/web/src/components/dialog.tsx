import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Action } from "../hooks.ts";
import { Failure } from "./notices.tsx";

interface Props {
  title: string;
  children: ComponentChildren;
  onClose(): void;
  /** Without it, the dialog only informs. */
  confirm?: { label: string; act: Action; work(form: FormData): Promise<unknown> };
}

export function Dialog({ title, children, onClose, confirm }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form onSubmit={confirm?.act.submit((form) => confirm.work(form).then(onClose))}>
        <h2>{title}</h2>
        {children}
        <Failure error={confirm?.act.error} />
        <footer>
          {confirm && (
            <button type="submit" class="primary" aria-disabled={confirm.act.busy}>
              {confirm.act.busy ? "Working…" : confirm.label}
            </button>
          )}
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </footer>
      </form>
    </dialog>
  );
}

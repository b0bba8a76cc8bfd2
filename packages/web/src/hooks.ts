import type { Topic } from "@fieldwork/canvas/canvas";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Api } from "./api.ts";
import { asRequestError, dismiss, type RequestError, report } from "./failures.ts";
import { read, subscribe } from "./requests.ts";

export interface Loaded<T> {
  data?: T;
  error?: RequestError;
  /** `data` belongs to an earlier key, and is shown until the present one has loaded. */
  stale: boolean;
}

/**
 * Loads when `key` changes and when the server reports one of the topics. A burst of events costs one more load. An error
 * that the caller gives to no `<Failure>` is still shown, for as long as it holds.
 */
export function useLoaded<T>(key: string | undefined, load: () => Promise<T>, topics: readonly Topic[]): Loaded<T> {
  const [state, setState] = useState<{ key?: string; data?: T; error?: RequestError }>({});
  useLayoutEffect(() => {
    if (key === undefined) return undefined;
    let [isWanted, isLoading, isDue] = [true, false, false];
    const refresh = async (): Promise<void> => {
      isDue = true;
      if (isLoading) return;
      for (isLoading = true; isDue && isWanted; ) {
        isDue = false;
        const outcome = await load().then(
          (data) => ({ data }),
          (error) => ({ error: asRequestError(error) }),
        );
        if (isWanted) setState({ key, ...outcome });
      }
      isLoading = false;
    };
    void refresh();
    const unsubscribe = subscribe(topics, refresh);
    return () => {
      isWanted = false;
      unsubscribe();
    };
  }, [key]);
  const error = state.key === key ? state.error : undefined;
  useLayoutEffect(() => {
    if (!error) return undefined;
    report(error);
    return () => dismiss(error);
  }, [error]);
  if (key === undefined) return { stale: false };
  return { data: state.data, error, stale: state.key !== key };
}

/** With no input, nothing is asked. */
export function useRead<Name extends keyof Api>(
  name: Name,
  input: Api[Name]["input"] | undefined,
  topics: readonly Topic[],
): Loaded<Api[Name]["output"]> {
  return useLoaded(input && JSON.stringify(input), () => (input ? read(name, input) : Promise.reject()), topics);
}

export interface Action {
  busy: boolean;
  error?: RequestError;
  run(work: () => Promise<unknown>): void;
  /** A form's `onSubmit`, which runs `work` on what the form holds. */
  submit(work: (form: FormData) => Promise<unknown>): (event: SubmitEvent & { currentTarget: HTMLFormElement }) => void;
}

/** Runs a person's action, one at a time, and keeps its error for a `<Failure>`. Without one, it is still shown. */
export function useAction(): Action {
  const [state, setState] = useState<Pick<Action, "busy" | "error">>({ busy: false });
  const run = (work: () => Promise<unknown>): void => {
    if (state.busy) return;
    if (state.error) dismiss(state.error);
    setState({ busy: true });
    // `work` starts at once, while a form's event still has its target, and may throw before it has a promise.
    new Promise((resolve) => resolve(work())).then(
      () => setState({ busy: false }),
      (error) => setState({ busy: false, error: report(error) }),
    );
  };
  const submit: Action["submit"] = (work) => (event) => {
    event.preventDefault();
    run(() => work(new FormData(event.currentTarget)));
  };
  return { ...state, run, submit };
}

/** Shortcuts by key. They are off while the person types, and while a dialog is open. */
export function useKeys(actions: Record<string, () => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const isTyping = target instanceof Element && target.matches("input:not([type=range]), textarea, select");
      const action = Object.hasOwn(latest.current, key) ? latest.current[key] : undefined;
      if (isTyping && key === "Escape" && target instanceof HTMLElement && !target.closest("dialog")) target.blur();
      if (!action || isTyping || ctrlKey || metaKey || altKey || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

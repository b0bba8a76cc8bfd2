import { messageOf } from "@fieldwork/core";

/** A failed request, with the server's message and hint. */
export class RequestError extends Error {
  readonly hint: string;

  constructor({ message, hint = "" }: { message: string; hint?: string }) {
    super(message);
    this.hint = hint;
  }
}

export const asRequestError = (error: unknown): RequestError =>
  error instanceof RequestError ? error : new RequestError({ message: messageOf(error) });

const unshown = new Set<RequestError>();
const settled = new WeakSet<RequestError>();
const listeners = new Set<() => void>();

/** The failures that no part of the page has shown. `<Unshown>` shows them, so that none depends on its caller. */
export const unshownFailures = (): RequestError[] => [...unshown];

export function onFailures(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Has a failure shown, unless it is shown where it arose. */
export function report(cause: unknown): RequestError {
  const error = asRequestError(cause);
  if (!settled.has(error)) unshown.add(error);
  for (const listener of listeners) listener();
  return error;
}

/** The failure has been shown, or no longer holds. */
export function dismiss(error: RequestError): void {
  settled.add(error);
  if (unshown.delete(error)) for (const listener of listeners) listener();
}

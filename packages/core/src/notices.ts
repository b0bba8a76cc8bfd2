const listeners = new Set<(text: string) => void>();

/** Tells the user about a side effect that is in no command's result, such as a recovery. */
export function notify(text: string): void {
  for (const listener of listeners) listener(text);
}

export function onNotice(listener: (text: string) => void): void {
  listeners.add(listener);
}

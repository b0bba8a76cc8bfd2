const listeners = new Set<(text: string) => void>();

/** Tells the person of something that was done unasked, such as a recovery, and so is part of no command's result. */
export function notify(text: string): void {
  for (const listener of listeners) listener(text);
}

export function onNotice(listener: (text: string) => void): void {
  listeners.add(listener);
}

import { FieldworkError, messageOf } from "@fieldwork/core";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(interruption.signal);
  } catch (cause) {
    if (!interruption.signal.aborted) throw cause;
    // Ctrl-C reaches our git commands too, which then fail with no message.
    const hint = /failed: $/.test(messageOf(cause)) ? undefined : messageOf(cause);
    throw new FieldworkError("DISPATCH_FAILED", "It was interrupted.", { hint, cause });
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

import type { CompletionCall } from "./transport.ts";

/** No server's window is smaller. A count below it is of a prompt that was mostly cached. */
const LEAST_TOKENS = 256;
const REMEMBERED = 32;

/** Tokenisers split text between words and numbers, so it has at least this many tokens. */
const leastTokensIn = (text: string): number => text.match(/[\p{L}\p{M}'’]+|\p{N}+/gu)?.length ?? 0;

/** Ollama cuts a prompt to its window, or to half of it and a few tokens. */
const isWindow = (tokens: number): boolean => tokens >= 512 && tokens % 512 <= 4;

function sharedLength(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/** Tells from a server's count of a prompt's tokens that it has read only a part. */
export class TruncationCheck {
  // A cut goes unnoticed if it leaves more tokens than the prompt has words, or if the server gives no count.
  readonly #prompts: string[] = [];

  /** Call this as a request is sent, and what it returns with the server's count. */
  sending({ system, prompt }: CompletionCall): (counted: number) => boolean {
    // Some servers leave a cached prefix out of their count, so only the rest is sure to be in it.
    const cached = Math.max(0, ...this.#prompts.map((earlier) => sharedLength(prompt, earlier)));
    if (this.#prompts.push(prompt) > REMEMBERED) this.#prompts.shift();
    return (counted) =>
      counted >= LEAST_TOKENS &&
      counted < leastTokensIn(isWindow(counted) ? `${system} ${prompt}` : prompt.slice(cached));
  }
}

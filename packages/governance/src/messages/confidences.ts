import { sentencesIn } from "../policy/prose.ts";

/** Shorter sentences, such as "I agree", are too common to count as a repetition. */
const MIN_CHARS = 20;

const plain = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** What an agent has said or heard off the record. It detects word-for-word repetitions, but not paraphrases. */
export class Confidences {
  readonly #passages = new Set<string>();

  add(text: string): void {
    for (const passage of [text, ...sentencesIn(text).map((sentence) => sentence.text)].map(plain))
      if (passage.length >= MIN_CHARS) this.#passages.add(passage);
  }

  /** Whether `text` repeats a passage that `before` did not already contain. */
  areIn(text: string, before = ""): boolean {
    const [now, then] = [plain(text), plain(before)];
    return [...this.#passages].some((passage) => now.includes(passage) && !then.includes(passage));
  }
}

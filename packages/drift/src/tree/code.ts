import { type DriftEvidence, memo } from "@fieldwork/core";
import { patternOf, splitWords, squashed } from "../words.ts";
import { roleOf } from "./roles.ts";

/** Reading every file for a word is quicker than an index, until about this many words have been asked for. */
const SCANS = 30;

export function placeIn(file: string, text: string, offset: number): Required<DriftEvidence> {
  const start = text.lastIndexOf("\n", offset) + 1;
  const end = text.indexOf("\n", offset);
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < start; at = text.indexOf("\n", at + 1)) line++;
  return { file, line, quote: text.slice(start, end < 0 ? undefined : end).trim() };
}

/** Searches everything that is not prose: source, configuration and tests. */
export class CodeSearch {
  /** Whether all of it was read. Only then does a name's absence prove anything. */
  readonly isComplete: boolean;
  readonly #files: [path: string, text: string][];
  readonly #scanned = new Map<string, number[]>();
  readonly #found = new Map<string, string[]>();
  readonly #held = new Map<string, boolean>();
  #index: Map<string, number[]> | undefined;
  #spellings: Set<string> | undefined;

  /** With `asksMuch`, the first question builds the index. */
  constructor(
    texts: ReadonlyMap<string, string>,
    isWhole: boolean,
    private readonly asksMuch: boolean,
  ) {
    this.#files = [...texts].filter(([path]) => roleOf(path) !== "document");
    this.isComplete = isWhole;
  }

  /** The files that hold these words and marks in a row. */
  filesWith(phrase: string): string[] {
    return memo(this.#found, phrase, () => [...this.#holders(phrase)]);
  }

  has(phrase: string): boolean {
    if ((this.#index || this.asksMuch) && /^\w+$/.test(phrase)) return this.#indexed().has(phrase);
    return memo(this.#held, phrase, () => !this.#holders(phrase).next().done);
  }

  /** Frameworks turn `max_size` into `--max-size` and `MAX_SIZE`, so a name may hold though no file spells it so. */
  hasAnySpelling(name: string): boolean {
    if (this.has(name)) return true;
    this.#spellings ??= new Set([...this.words()].map((word) => word.toLowerCase().replaceAll("_", "")));
    const hyphenated = name
      .replace(/^-+/, "")
      .replace(/(?<=[a-z\d])(?=[A-Z])|_/g, "-")
      .toLowerCase();
    return this.#spellings.has(squashed(name)) || this.has(hyphenated);
  }

  words(): Iterable<string> {
    return this.#indexed().keys();
  }

  /** Reads only the files that have the rarest of the words, and no more of them than are asked for. */
  *#holders(phrase: string): Generator<string> {
    const words = (phrase.match(/\w+/g) ?? []).sort((a, b) => b.length - a.length);
    const lists = (this.#index ? words : words.slice(0, 1)).map((word) => this.#holding(word));
    const [fewest = []] = lists.sort((a, b) => a.length - b.length);
    const hyphenated = splitWords(phrase).filter((word) => word.includes("-"));
    const pattern = patternOf(phrase);
    for (const at of fewest) {
      const [path = "", text = ""] = this.#files[at] ?? [];
      if (hyphenated.every((word) => text.includes(word)) && pattern.test(text)) yield path;
    }
  }

  #holding(word: string): number[] {
    if (this.#index || this.asksMuch || this.#scanned.size >= SCANS) return this.#indexed().get(word) ?? [];
    return memo(this.#scanned, word, () => this.#files.flatMap(([, text], at) => (text.includes(word) ? at : [])));
  }

  #indexed(): Map<string, number[]> {
    if (this.#index) return this.#index;
    const index = new Map<string, number[]>();
    for (const [at, [, text]] of this.#files.entries())
      for (const word of text.match(/\w+/g) ?? []) {
        const holders = index.get(word);
        if (!holders) index.set(word, [at]);
        else if (holders[holders.length - 1] !== at) holders.push(at);
      }
    this.#index = index;
    return index;
  }
}

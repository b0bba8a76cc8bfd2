import { findQuote, memo, placesOfQuote } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import type { Side } from "../finding.ts";

/** The repository's files, on the disk or in a commit, by their paths from its top. */
export class Documents {
  readonly #texts = new Map<string, string | undefined>();
  readonly #top: Repository;

  constructor(
    repository: Repository,
    private readonly commit?: string,
  ) {
    this.#top = repository.within("");
  }

  text(file: string): string | undefined {
    const read = (): Buffer | undefined =>
      this.commit ? this.#top.git.blobSync(`${this.commit}:${file}`) : readWorkingFile(this.#top, file);
    return memo(this.#texts, file, () => read()?.toString());
  }

  /** Undefined if the file does not have these words. */
  passage(file: string, quote: string, near?: number): Side | undefined {
    const place = findQuote(this.text(file) ?? "", quote, near);
    return place && { file, ...place };
  }

  /** Every place of these words. */
  passages(file: string, quote: string): Side[] {
    const lines = new Set(placesOfQuote(this.text(file) ?? "", quote).map(({ line }) => line));
    return [...lines].flatMap((line) => this.passage(file, quote, line) ?? []);
  }

  /** A document without its front matter. */
  prose(file: string): string {
    return (this.text(file) ?? "").replace(/^\uFEFF?---\r?\n.*?\n---\r?\n/s, "");
  }

  /** The first line of prose, which stands for a note that was not quoted. */
  opening(file: string): Side | undefined {
    const text = this.prose(file);
    return this.passage(file, /^[^#\s].*/m.exec(text)?.[0] ?? /\S.*/.exec(text)?.[0] ?? "");
  }
}

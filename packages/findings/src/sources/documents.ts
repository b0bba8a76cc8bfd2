import { findQuote, memo } from "@fieldwork/core";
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

  /** The first line of prose, which stands for a note that was not quoted. */
  opening(file: string): Side | undefined {
    const text = (this.text(file) ?? "").replace(/^\uFEFF?---\r?\n.*?\n---\r?\n/s, "");
    return this.passage(file, /^[^#\s].*/m.exec(text)?.[0] ?? /\S.*/.exec(text)?.[0] ?? "");
  }
}

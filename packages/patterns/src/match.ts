import { join } from "node:path";
import { namesIn } from "@fieldwork/git/disk";
import { LEDGER } from "@fieldwork/git/ledger";
import { reftablesOf } from "@fieldwork/git/reftable";
import { Repository } from "@fieldwork/git/repository";
import type { Query } from "@fieldwork/governance/patterns/matcher";
import { patternFile } from "@fieldwork/governance/patterns/pattern";
import { type Party, termsOf } from "@fieldwork/governance/policy/terms";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook";
import { readStanding } from "@fieldwork/safety/ledger";
import type { State } from "@fieldwork/store/store";
import { lookUp } from "@fieldwork/workspace/lookup";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import { type ModelChoice, unrecordedModels } from "@fieldwork/workspace/models/with-models";
import type { Unreadable } from "@fieldwork/workspace/queries";
import { inWorkspace, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { type Asker, CANDIDATES, type Finder, find, instructionFrom, type Match, openFinder } from "./finder.ts";
import { Freshness } from "./freshness.ts";
import type { OnIndexing } from "./meanings.ts";

export type { Match };

/** The agent that carries out patterns when none is named, and the built-in invocable that does its work. */
export const EXECUTOR = "executor";

export interface MatchOptions extends ModelChoice {
  /** Matches in this agent's library, under its policies. */
  as?: string;
  /** The same for an agent that need not have a file. */
  party?: Party;
  field?: string;
  path?: string[];
  limit?: number;
  onIndexing?: OnIndexing;
}

/** A field and all that it lies in, each by id and by name. */
export function scopesAround({ field }: Pick<State, "field">, id: string): string[] {
  return [...field.lineage(id)].flatMap((scope) => [scope, field.file(scope)?.chunk.name ?? scope]);
}

export function settingOf(workspace: Workspace, state: State, { field, path, limit }: MatchOptions): Query {
  return {
    limit: limit ?? CANDIDATES,
    paths: path?.map((typed) => workspacePath(workspace, typed)),
    scopes: field === undefined ? undefined : scopesAround(state, lookUp(workspace, state, field)),
  };
}

/** All that a match rests on: the patterns, the agents, the policies and the ledger. */
function freshnessOf(repository: Repository): Freshness {
  const { root, commonDir, gitDir } = repository;
  const folders = ["policies", "fields/agents"].map((folder) => join(root, folder));
  const rules = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const refs = [join(commonDir, "refs/heads", LEDGER), join(commonDir, "packed-refs"), join(gitDir, "logs/HEAD")];
  const patterns = namesIn(join(root, "patterns")).map((name) => join(root, patternFile(name)));
  return new Freshness(
    [join(root, "patterns"), ...folders, ...refs, ...reftablesOf(repository)],
    [...rules, ...patterns],
  );
}

/** Matches instructions one after another with the model kept warm, and reads the library again when it has changed. */
export class Matching {
  readonly #cwd: string;
  readonly #options: MatchOptions;
  #models: MeteredModels | undefined;
  #freshness: Freshness | undefined;
  #ready: { finder: Finder; query: Query; asker: Asker } | undefined;

  constructor(cwd: string, options: MatchOptions) {
    this.#cwd = cwd;
    this.#options = options;
  }

  /** Gets ready for a stream of instructions. Whatever is wrong with the options is refused here, once. */
  async follow(): Promise<void> {
    this.#freshness?.close();
    this.#freshness = freshnessOf(await Repository.find(this.#cwd));
    this.#ready = undefined;
    this.#ready = await this.#read();
  }

  async match(text: string): Promise<Match & Unreadable> {
    const instruction = instructionFrom(text);
    if (this.#freshness?.isStale()) await this.follow();
    this.#ready ??= await this.#read();
    const { finder, query, asker } = this.#ready;
    const { unreadable } = finder.library;
    return { ...(await find(finder, instruction, query, asker)), ...(unreadable.length > 0 && { unreadable }) };
  }

  async close(): Promise<void> {
    this.#freshness?.close();
    await this.#models?.close();
  }

  #read(): Promise<{ finder: Finder; query: Query; asker: Asker }> {
    const options = this.#options;
    return inWorkspace(this.#cwd, async (workspace) => {
      const { repository, store } = workspace;
      this.#models ??= unrecordedModels(workspace, options).models;
      // The model loads on its own thread while the library is read. If that fails, so does the first real call.
      if (namesIn(join(repository.root, "patterns")).length > 0) this.#models.embed([]).catch(() => undefined);
      const [state, book, standing] = await Promise.all([
        store.working(),
        readRulebook(workspace),
        readStanding(repository),
      ]);
      const agent = options.as === undefined ? EXECUTOR : requireAgent(book, options.as);
      const query = settingOf(workspace, state, options);
      const asker = { book, terms: termsOf(book, options.party ?? { agent }), trips: standing.factors({}) };
      const finder = await openFinder(repository, state, this.#models, options.onIndexing);
      return { finder, query, asker };
    });
  }
}

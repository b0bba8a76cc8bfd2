import { join } from "node:path";
import { namesIn, Repository } from "@fieldwork/git";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { reftablesOf } from "@fieldwork/git/refs/refs";
import type { MatchQuery } from "@fieldwork/governance/patterns/matcher";
import { patternFile } from "@fieldwork/governance/patterns/pattern";
import { type Party, termsOf } from "@fieldwork/governance/policy/terms";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook/rulebook";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import type { State } from "@fieldwork/store/store";
import { lookUp } from "@fieldwork/workspace/lookup";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import { type ModelChoice, unrecordedModels } from "@fieldwork/workspace/models/with-models";
import type { Unreadable } from "@fieldwork/workspace/queries";
import { inWorkspace, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { ChangePoller } from "./match/change-poller.ts";
import {
  DEFAULT_CANDIDATES,
  findPattern,
  type MatchRequester,
  openFinder,
  type PatternFinder,
  type PatternMatch,
  parseInstruction,
} from "./match/finder.ts";
import type { OnIndexing } from "./meanings.ts";

/** The agent that carries out patterns when none is named, and the built-in invocable that does its work. */
export const EXECUTOR = "executor";

export interface MatchOptions extends ModelChoice {
  /** Matches in this agent's library, under its policies. */
  as?: string;
  /** Like `as`, but the agent need not have a file. */
  party?: Party;
  field?: string;
  path?: string[];
  limit?: number;
  onIndexing?: OnIndexing;
}

/** The ids and names of a field and of every scope that contains it. */
export function enclosingScopes({ field }: Pick<State, "field">, id: string): string[] {
  return [...field.lineage(id)].flatMap((scope) => [scope, field.file(scope)?.chunk.name ?? scope]);
}

export function queryOf(workspace: Workspace, state: State, { field, path, limit }: MatchOptions): MatchQuery {
  return {
    limit: limit ?? DEFAULT_CANDIDATES,
    paths: path?.map((typed) => workspacePath(workspace, typed)),
    scopes: field === undefined ? undefined : enclosingScopes(state, lookUp(workspace, state, field)),
  };
}

/** Polls everything that a match depends on: the patterns, the agents, the policies and the ledger. */
function pollerFor(repository: Repository): ChangePoller {
  const { root, commonDir, gitDir } = repository;
  const folders = ["policies", "fields/agents"].map((folder) => join(root, folder));
  const rules = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const refs = [join(commonDir, "refs/heads", LEDGER), join(commonDir, "packed-refs"), join(gitDir, "logs/HEAD")];
  const patterns = namesIn(join(root, "patterns")).map((name) => join(root, patternFile(name)));
  return new ChangePoller(
    [join(root, "patterns"), ...folders, ...refs, ...reftablesOf(repository)],
    [...rules, ...patterns],
  );
}

/** Matches instructions one after another with the model kept warm, and reads the library again when it has changed. */
export class Matching {
  #models: MeteredModels | undefined;
  #poller: ChangePoller | undefined;
  #ready: { finder: PatternFinder; query: MatchQuery; asker: MatchRequester } | undefined;

  constructor(
    private readonly cwd: string,
    private readonly options: MatchOptions,
  ) {}

  /** Loads the library and starts polling it for changes. Invalid options throw here, before the first match. */
  async follow(): Promise<void> {
    this.#poller?.close();
    this.#poller = pollerFor(await Repository.find(this.cwd));
    this.#ready = undefined;
    this.#ready = await this.#read();
  }

  async match(text: string): Promise<PatternMatch & Unreadable> {
    const instruction = parseInstruction(text);
    if (this.#poller?.isStale()) await this.follow();
    this.#ready ??= await this.#read();
    const { finder, query, asker } = this.#ready;
    const { unreadable } = finder.library;
    return { ...(await findPattern(finder, instruction, query, asker)), ...(unreadable.length > 0 && { unreadable }) };
  }

  async close(): Promise<void> {
    this.#poller?.close();
    await this.#models?.close();
  }

  #read(): Promise<{ finder: PatternFinder; query: MatchQuery; asker: MatchRequester }> {
    const options = this.options;
    return inWorkspace(this.cwd, async (workspace) => {
      const { repository, store } = workspace;
      this.#models ??= unrecordedModels(workspace, options).models;
      // Warm the model on its own thread while the library is read. A failure resurfaces on the first real call.
      if (namesIn(join(repository.root, "patterns")).length > 0) this.#models.embed([]).catch(() => undefined);
      const [state, book, registry] = await Promise.all([
        store.working(),
        readRulebook(workspace),
        readTripRegistry(repository),
      ]);
      const agent = options.as === undefined ? EXECUTOR : requireAgent(book, options.as);
      const query = queryOf(workspace, state, options);
      const asker = { book, terms: termsOf(book, options.party ?? { agent }), trips: registry.factors({}) };
      const finder = await openFinder(repository, state, this.#models, options.onIndexing);
      return { finder, query, asker };
    });
  }
}

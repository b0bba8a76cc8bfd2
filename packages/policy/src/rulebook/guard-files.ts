import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digest, jsonIn, shellWord } from "@fieldwork/core";
import { namesIn, type Repository, removeOlder, replaceFile, textIn } from "@fieldwork/git";
import type { Policy } from "@fieldwork/governance/policy/policy";

/** A policy as it applied in one checkout. */
export interface Rule {
  root: string;
  policy: Policy;
  /** The mounted folders that its `write` denies, kept here because the mounts may change. */
  folders: string[];
  /** It stands for a file that could not be read, and so forbids everything. */
  unreadable?: true;
}

export const filesOf = (rules: readonly Rule[]): string[] => [...new Set(rules.map(({ policy }) => policy.file))];

export const heldNotices = (rules: readonly Rule[]): string[] =>
  filesOf(rules).map(
    (file) =>
      `The earlier rules of ${file} go on binding until they are back, or a person runs \`fieldwork policy approve ${shellWord(file)}\`.`,
  );

/** What bound a connected agent when its hook last looked. */
export interface Turn {
  session: string;
  /** `call` lasts from before a command until after it. `idle` is after the agent has ended its turn. */
  state: "call" | "turn" | "idle";
  at: number;
  /** For each workspace's folder, a stamp of the files that `rules` were read from. */
  stamps: Record<string, string>;
  rules: Rule[];
  /** The rules held when its command began. One that is released by the command's end was released by the agent. */
  held: Rule[];
  /** Each file that it was told to put back, with the version that would do so. */
  owed: Record<string, string>;
}

interface Kinds {
  held: Rule;
  turns: Turn;
  /** Their type belongs to the coding agents' hooks, which pass it as `Value`. */
  calls: unknown;
}

/** Kept outside Fieldwork's cache folder in the git directory, which anybody may delete. */
export const guardFolder = ({ commonDir }: Repository): string => join(commonDir, "fieldwork-guard");

/** The guard's records of one kind, shared by all checkouts. Each is a file, so that parallel hooks need no lock. */
export class GuardFiles<Kind extends keyof Kinds, Value = Kinds[Kind]> {
  readonly #folder: string;

  constructor(repository: Repository, kind: Kind) {
    this.#folder = join(guardFolder(repository), `${kind}-${encodeURIComponent(repository.prefix)}`);
  }

  static nameOf = (key: unknown): string => `${digest(key, 16)}.json`;

  names(): string[] {
    return namesIn(this.#folder).filter((name) => !name.startsWith("."));
  }

  read(name: string): Value | undefined {
    // Only `write` makes these files, and only whole.
    return (jsonIn(textIn(join(this.#folder, name))) ?? undefined) as Value | undefined;
  }

  entries(): [string, Value][] {
    return this.names().flatMap((name): [string, Value][] => {
      const value = this.read(name);
      return value ? [[name, value]] : [];
    });
  }

  write(name: string, value: Value): void {
    replaceFile(join(this.#folder, name), JSON.stringify(value));
  }

  remove(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
  }

  removeOlderThan(ms: number): void {
    removeOlder(this.#folder, ms);
  }
}

/** When each thing that the rules are read from last changed. A removal shows in the time of its folder. */
export function ruleTimes({ root, top, gitDir, commonDir }: Repository): number[] {
  const timeOf = (path: string): number => lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const under = (path: string): number[] => {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    return [
      stat?.ctimeMs ?? 0,
      ...(stat?.isDirectory() ? namesIn(path).flatMap((name) => under(join(path, name))) : []),
    ];
  };
  return [
    ...["fieldwork.yaml", "policies", "fields/agents"].flatMap((path) => under(join(root, path))),
    ...["HEAD", "logs/HEAD", "index", "reftable"].map((name) => timeOf(join(gitDir, name))),
    ...[join(top, ".gitignore"), join(commonDir, "info/exclude")].map(timeOf),
  ];
}

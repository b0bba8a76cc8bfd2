import type { Field } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import { ExtensionPoint } from "@fieldwork/workspace/extension-point";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Dispatch } from "./dispatch.ts";
import type { Grant, Member } from "./field/member.ts";
import type { WriteHooks } from "./field/write-hooks.ts";
import type { CodeFiles } from "./invocables/code.ts";
import type { BuiltIns, Invocable } from "./invocables/invocable.ts";
import type { LiveRun } from "./live-run.ts";
import type { InvocableProcess } from "./process/invocable-process.ts";
import type { ProtocolObserver } from "./process/serve.ts";

/** A request to start a dispatch. `field` is the run's starting state. */
export interface Admission {
  member: Member;
  invocable: Invocable;
  grant: Grant;
  field: Field;
  /** A person is watching it rerun what tripped. */
  isSupervised?: boolean;
}

export type ProtocolHandler = (request: unknown, dispatch: Dispatch) => Promise<object>;

/**
 * A feature's part in one run. The runtime calls each hook on every extension, in the order of the wiring file.
 * The hooks stand in the order of a run's life, and `WriteHooks` has those of a write.
 */
export interface RunExtension extends WriteHooks {
  /** Which of the person's uncommitted notes must stay out of the run's snapshot. */
  withhold?(paths: readonly string[], head: string | undefined): string[];
  /** The run will start from the commit `start`. Not called for a run that only mends, which must not read all history. */
  readHistory?(start: string | undefined, head: string | undefined): Promise<void>;
  /** The agent that a person means by a name. It throws if there is none. */
  findAgent?(name: string): string;
  /** What a name stands for, if that is no invocable's own name. */
  findInvocables?(name: string, field: Field, builtIns: BuiltIns): Invocable[] | undefined;
  /** Throws to refuse a dispatch, and may narrow its rights. A run also asks this before it has a branch. */
  admit?(admission: Admission): void;

  /** The run has its branch, and no dispatch yet. No hook below is called earlier. */
  opened?(run: LiveRun): void;
  /** How many of `wanted` dispatches may run at once: the run's own, or the children of `parent`. */
  parallelism?(wanted: number, parent?: Member): number;
  /** The dispatch has joined the run. It does not start before the result has resolved. */
  launched?(dispatch: Dispatch): Promise<unknown> | undefined;
  /** The dispatch's turn has come. */
  started?(dispatch: Dispatch): void;
  /** What an agent is told before its task. */
  briefing?(dispatch: Dispatch, isCreating: boolean): Promise<string> | string;
  /** Called once, before the first program starts that nothing confines. */
  beforeUnconfined?(): Promise<void>;
  /** The result is told of each of the process's requests and replies. */
  spawned?(dispatch: Dispatch, process: InvocableProcess, code: CodeFiles): ProtocolObserver;
  /** The operations of the protocol, by name. */
  operations?: ReadonlyMap<string, ProtocolHandler>;
  /** What a program in a private checkout has printed. */
  printed?(text: string): void;
  /** Shown a program's saved files in bulk, ahead of their writes. Returns the paths that no commit may hold. */
  screen?(changes: readonly TreeChange[]): Promise<string[]>;
  exited?(dispatch: Dispatch): void;
  /** The dispatch's record is not final, nor the run idle, before the result has resolved. */
  ended?(dispatch: Dispatch): Promise<void> | undefined;

  /** Every dispatch has ended. */
  close?(): Promise<void>;
  /** The run's branch is complete, and its writer still open. */
  audit?(): Promise<void>;
  /** True leaves no record of the run. */
  isDiscarded?(): boolean;
}

/** Each makes an extension for one run. */
export const RUN_EXTENSIONS = new ExtensionPoint<(workspace: Workspace) => Promise<RunExtension>>("run extensions");

export interface Extended {
  readonly extensions: readonly RunExtension[];
}

/** How a feature, or a higher one, finds its own part in a run. */
export function extensionOf<T extends RunExtension>({ extensions }: Extended, type: new (...args: never[]) => T): T {
  const found = extensions.find((each): each is T => each instanceof type);
  if (found) return found;
  throw new Error(`${type.name} is not wired.`);
}

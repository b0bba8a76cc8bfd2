import type { InputOf, Shape } from "./parameters.ts";
import { renderData } from "./render/data.ts";

export * from "./parameters.ts";
export type { Person } from "./person.ts";

/** What every adapter knows of whoever asks. */
export interface Caller {
  cwd: string;
  /** What `--model` names. */
  model?: string;
}

/** A result in its two forms. A handler returns one itself only if its text needs more than its data. */
export class Outcome {
  constructor(
    readonly json: object | undefined,
    readonly text: () => string,
    /** Findings or a failed dispatch, which give a command the exit code 1. */
    readonly failed = false,
    readonly code = failed ? 1 : 0,
  ) {}

  /** Of a command that has printed its answers as it went. */
  static printed(failed = false): Outcome {
    return new Outcome(undefined, () => "", failed);
  }
}

/** A schema and a handler. `Asker` stands for whoever asks: a person, a connected agent, the canvas or a dispatch. */
export interface OperationDefinition<Asker, Of extends Shape, Result extends object> {
  input: Of;
  run(input: InputOf<Of>, asker: Asker): Promise<Result>;
  /** A command line for the help, without the word `fieldwork`. */
  example?: string;
  /** A paragraph for its own help page and the reference. */
  details?: string;
  /** What a model is told of it as a tool. The default is its summary in the table. */
  description?: string;
  /** Whether a tool's call with these arguments writes. Absent if none does. */
  writes?(args: Record<string, unknown>): boolean;
  /** The result as a command prints it without `--json`. The default lists its keys and values. */
  text?(result: Exclude<Result, Outcome>, input: InputOf<Of>): string;
  failed?(result: Exclude<Result, Outcome>, input: InputOf<Of>): boolean | undefined;
}

/** An operation as an adapter sees it. */
export interface Performable<Asker, Of extends Shape = Shape>
  extends Pick<OperationDefinition<Asker, Of, object>, "input" | "example" | "details" | "description" | "writes"> {
  /** `parsed` must have been parsed by `input`. */
  perform: (parsed: object, asker: Asker) => Promise<Outcome>;
}

/** Defines an operation. Its handler names the type of its asker if it needs more than a `Caller`. */
export function operation<Of extends Shape, Result extends object, Asker = Caller>(
  definition: OperationDefinition<Asker, Of, Result>,
): OperationDefinition<Asker, Of, Result> & Performable<Asker, Of> {
  const { run, text = renderData, failed } = definition;
  const isData = (result: Result): result is Exclude<Result, Outcome> => !(result instanceof Outcome);
  return {
    ...definition,
    async perform(parsed, asker) {
      const input = parsed as InputOf<Of>;
      const result = await run(input, asker);
      return isData(result)
        ? new Outcome(result, () => text(result, input), failed?.(result, input))
        : (result as Outcome);
    },
  };
}

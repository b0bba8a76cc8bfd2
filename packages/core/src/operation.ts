import type { util } from "zod/v4/core";

/** A schema of `zod` or of `zod/mini`. */
interface Parser<Input> {
  safeParse(value: unknown): util.SafeParseResult<Input>;
}

/** A schema and a handler. `Asker` stands for whoever asks: a person, a connected agent or a dispatch. */
export interface Operation<Asker, Input = unknown, Result extends object = object, Schema = Parser<Input>> {
  input: Schema;
  /** Returns plain data, and never prints. */
  run(input: Input, asker: Asker): Promise<Result>;
}

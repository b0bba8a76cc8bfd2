export type ErrorCode =
  | "BOUNDARY_VIOLATION"
  | "VALIDATION_ERROR"
  | "NOT_FOUND"
  | "DISPATCH_FAILED"
  | "INVALID_REQUEST"
  | "POLICY_VIOLATION"
  | "MODEL_UNAVAILABLE"
  | "BUDGET_EXCEEDED"
  | "FLOODED"
  | "USAGE"
  | "CONFLICT"
  | "GIT_FAILED"
  | "INTERNAL";

export interface Position {
  line: number;
  column: number;
}

/** Where a fault of a whole file is reported. */
export const TOP: Position = { line: 1, column: 1 };

export interface ErrorContext extends Partial<Position> {
  /** What to type or change next. */
  hint?: string;
  file?: string;
  /** Extra keys for the JSON form, such as the sides of a conflict. */
  details?: Record<string, unknown>;
  cause?: unknown;
}

/** The one error shape: what happened, where, and what to do about it. */
export class FieldworkError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly context: ErrorContext = {},
  ) {
    super(message, { cause: context.cause });
    this.name = "FieldworkError";
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asFieldworkError(error: unknown): FieldworkError {
  return error instanceof FieldworkError ? error : new FieldworkError("INTERNAL", messageOf(error), { cause: error });
}

/** A fault in a file. Loaders return problems alongside whatever is valid, instead of throwing. */
export interface Problem extends Position {
  severity: "error" | "warning";
  code: string;
  message: string;
  file: string;
  hint?: string;
  /** The reference that does not resolve. */
  reference?: string;
  /** The chunks that the message reveals, so that it can be withheld from a dispatch that may not read them. */
  about?: string[];
}

/** An error about a file as a whole. */
export function errorIn(code: string, file: string, message: string, hint?: string): Problem {
  return { severity: "error", code, message, file, line: 1, column: 1, hint };
}

/** Turns problems into one error, whose message and position are those of the first. */
export function refusal(lead: string, problems: readonly Problem[], hint?: string): FieldworkError {
  const [first] = problems;
  const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : "";
  return new FieldworkError("VALIDATION_ERROR", `${lead}: ${first?.message}${more}`, {
    hint: hint ?? first?.hint,
    file: first?.file,
    line: first?.line,
    column: first?.column,
    details: { problems },
  });
}

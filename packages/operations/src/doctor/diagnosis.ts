export interface Repair {
  /** Exactly what `apply` does, one line a step. */
  steps: string[];
  apply(): Promise<void> | void;
}

export interface Diagnosis {
  /** By default, the name that `doctor` runs the check under. */
  check?: string;
  /** A `note` is worth knowing, but nothing is wrong. */
  status: "ok" | "note" | "problem";
  message: string;
  hint?: string;
  repair?: Repair;
}

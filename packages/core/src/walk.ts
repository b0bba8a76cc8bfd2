import { Field } from "./field.ts";
import { passIndexes } from "./instance-index.ts";
import { Overlay } from "./overlay.ts";
import type { EntryChanges, Records } from "./record.ts";
import type { Transition } from "./transition.ts";

/** A field that advances one change at a time, on an overlay that leaves the starting records untouched. */
export class Walk {
  readonly #records: Overlay;
  field: Field;

  constructor(start: Records) {
    this.#records = new Overlay(start);
    this.field = new Field(this.#records);
  }

  /** Applies changes. Read any transition made from the old `field` before calling this. */
  advance(changes: EntryChanges): void {
    this.#records.apply(changes);
    this.field = new Field(this.#records);
  }

  /** Like `advance`, but keeps the cached look-ups that `transition` does not affect. */
  follow(transition: Transition, changes: EntryChanges): void {
    passIndexes(transition, () => {
      this.field = this.field.successor(transition.after, transition.touched, () => this.#records.apply(changes));
      return this.field;
    });
  }
}

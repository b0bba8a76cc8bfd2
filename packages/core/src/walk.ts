import { Field } from "./field.ts";
import { Overlay } from "./overlay.ts";
import type { EntryChanges, Records } from "./record.ts";
import { passRosters } from "./roster.ts";
import type { Transition } from "./transition.ts";

/** A state that moves forward one change at a time, starting from another that it leaves untouched. */
export class Walk {
  readonly #records: Overlay;
  field: Field;

  constructor(start: Records) {
    this.#records = new Overlay(start);
    this.field = new Field(this.#records);
  }

  /** A transition made from the old `field` must be read before this is called. */
  advance(changes: EntryChanges): void {
    this.#records.apply(changes);
    this.field = new Field(this.#records);
  }

  /** Advances by the changes that `transition` makes to `field`, and keeps what is known of all else. */
  follow(transition: Transition, changes: EntryChanges): void {
    passRosters(transition, () => {
      this.field = this.field.successor(transition.after, transition.touched, () => this.#records.apply(changes));
      return this.field;
    });
  }
}

import { expect, it } from "vitest";
import { consultationOn } from "./prompt.ts";

it("starts cycles that read the same field from different notes", () => {
  const notes = ["a", "b"].map((title) => ({ title, text: "" }));
  const types = [{ id: "core/void", name: "void", text: "" }];
  const shown = ["run-thinker", "run-thinker-2", "run-thinker-3"].map(
    (cycle) => consultationOn({ cycle, question: "Why?", types, thoughts: [], notes, repeated: undefined }).data.notes,
  );
  expect(shown).toEqual([notes, notes.toReversed(), notes]);
});

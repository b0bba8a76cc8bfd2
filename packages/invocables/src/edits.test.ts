import { crc32 } from "node:zlib";
import type { Chunk } from "@fieldwork/client";
import { Meanings, termsOf } from "@fieldwork/text";
import { describe, expect, test } from "vitest";
import { findBindings } from "./binder/bindings.ts";
import { ClosePairs } from "./composer/close-pairs.ts";
import { modelsOf } from "./field/models.ts";
import { Boilerplate } from "./notes/boilerplate.ts";
import { notesOf } from "./notes/note.ts";
import { reasonIndex } from "./questioner/answers.ts";
import { findQuestions } from "./questioner/questions.ts";
import { newIndexes } from "./tensions/candidates.ts";
import { chunk, tensionsIn } from "./testing/fields.ts";

const draw = (seed: string, limit: number): number => (Math.imul(crc32(seed), 0x9e3779b1) >>> 8) % limit;
const word = (n: number): string => `${[...`${n}`].map((digit) => "bcdfgklmnp"[Number(digit)]).join("o")}ax`;

/** A rule on one of `subjects` things, and a remark. Notes on one thing mostly disagree. */
function textOf(seed: string, subjects: number): string {
  const subject = draw(`${seed} subject`, subjects);
  const remark = [1, 2, 3, 4].map((at) => word(draw(`${seed} ${at}`, at * at * 50))).join(" ");
  const rule = `The ${word(subject)} ${word(subject % 70)} records must be kept for ${2 + draw(seed, 90)} days.`;
  return `# Records\n\n${rule}\n\n${draw(seed, 4) ? "People like" : "We chose"} the ${remark}.`;
}

/** Made-up models that depend on the text alone, and that write down what they are asked. */
function listening(asked: string[]) {
  const vectorOf = (text: string): Float32Array => {
    const vector = new Float32Array(24);
    for (const term of termsOf(text)) for (const at of "ab") vector[draw(term + at, 24)] += draw(at + term, 200) - 99.5;
    const length = Math.hypot(...vector);
    return vector.map((value) => value / length);
  };
  return modelsOf({
    progress: async () => undefined,
    embed: async (texts) => {
      asked.push(...texts);
      return { model: "made-up", vectors: texts.map(vectorOf) };
    },
    judge: async (pairs) => {
      asked.push(...pairs.map(({ a, b }) => `${a} | ${b}`));
      const shares = pairs.map(({ a, b }) => draw(a + b, 100) / 100);
      return { model: "made-up", judgements: shares.map((p) => ({ contradiction: p, entailment: 0, neutral: 1 - p })) };
    },
  });
}

/** The three archetypes' analysis, with all that a service keeps from one reading to the next. */
function triad(asked: string[] = []) {
  const [models, indexes, kinship, reasons] = [listening(asked), newIndexes(), new ClosePairs(), reasonIndex()];
  const boilerplate = new Boilerplate();
  return async (chunks: Chunk[]) => {
    const notes = notesOf(chunks, boilerplate);
    const named = ({ a, b, score }) => `${a.id} ${b.id} ${score}`;
    return {
      tensions: (await tensionsIn(notes, models, indexes)).map(named),
      bindings: (await findBindings(notes, models, kinship)).map(named),
      close: kinship.close.join(),
      questions: (await findQuestions(notes, models, reasons)).map(({ key }) => key),
    };
  };
}

describe.each([60, Meanings.MOST + 20])("among %i notes", (size) => {
  const field = (): Chunk[] => Array.from({ length: size }, (_, n) => chunk(`n${n}`, textOf(`${n}`, size)));

  test("a service finds after each edit what a run from scratch finds", { timeout: 60_000 }, async () => {
    const service = triad();
    let chunks = field();
    let last = await service(chunks);
    expect(Object.values(last).filter(({ length }) => length === 0)).toEqual([]);
    for (const round of [0, 1]) {
      // Several wake-ups come between two comparisons, so that what one gets wrong can show in a later one.
      for (const step of [0, 1, 2]) {
        const seed = `edit ${round} ${step}`;
        const [id] = last.tensions[step].split(" ");
        const written = [[chunk(id, textOf(seed, size))], [], [chunk(`a${round}`, textOf(seed, size))]][step];
        chunks = [...chunks.filter((each) => each.id !== id), ...written];
        last = await service(chunks);
      }
      expect(last).toEqual(await triad()(structuredClone(chunks)));
    }
  });

  test("no model is asked about notes that are moved, or that stay as one is added", { timeout: 60_000 }, async () => {
    const asked: string[] = [];
    const [service, chunks] = [triad(asked), field()];
    await service(chunks);
    expect(asked.splice(0).length).toBeGreaterThanOrEqual(size);
    // The new names put the notes in another order.
    const moved = chunks.map(({ id, body }) => chunk(`moved/${crc32(id)}`, body));
    await service(moved);
    expect(asked).toEqual([]);
    const [, rule] = /\n(The .*) \d+ days/.exec(chunks[0].body.text) ?? [];
    await service([...moved, chunk("added", `${rule} 12345 days, as a rule.`)]);
    expect(asked).not.toEqual([]);
    expect(asked.filter((text) => !text.includes("as a rule") && !text.includes("12345"))).toEqual([]);
  });
});

test("a sentence is left out for as long as four notes repeat it", () => {
  const chunks = [0, 1, 2, 3].map((n) => chunk(`n${n}`, `Ask the desk for help. This is room ${n}.`));
  const boilerplate = new Boilerplate();
  const passagesOfFirst = (count: number): number => notesOf(chunks.slice(0, count), boilerplate)[0].passages.length;
  expect([3, 4, 4, 3, 4].map(passagesOfFirst)).toEqual([2, 1, 1, 2, 1]);
});

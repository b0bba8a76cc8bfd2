import { createHash } from "node:crypto";
import { unitLength } from "@fieldwork/core";
import { lowerWords, stemsOf } from "@fieldwork/text";

const DIMENSIONS = 512;

/** A word is spread over several places, so that one collision cannot make two words the same. */
const PLACES_PER_WORD = 4;

/** A hashed bag of stemmed content words. The signs are hashed too, so collisions cancel rather than add up. */
export function embedLexically(text: string): Float32Array {
  const stems = stemsOf(text);
  const counts = new Map<string, number>();
  for (const term of stems.length > 0 ? stems : lowerWords(text)) counts.set(term, (counts.get(term) ?? 0) + 1);

  const vector = new Float32Array(DIMENSIONS);
  for (const [term, count] of counts) {
    const digest = createHash("sha256").update(term).digest();
    for (let place = 0; place < PLACES_PER_WORD; place++) {
      const bits = digest.readUInt16LE(2 * place);
      const index = (bits >> 1) % DIMENSIONS;
      vector[index] = (vector[index] ?? 0) + (bits & 1 ? 1 : -1) * (1 + Math.log(count));
    }
  }
  // A text without words still needs a direction.
  if (vector.every((value) => value === 0)) vector[0] = 1;
  return unitLength(vector);
}

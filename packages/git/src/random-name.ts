/** One case, and no letters that look like digits, so that ids survive any disk and being read aloud. */
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

export function randomName(length: number): string {
  return [...crypto.getRandomValues(new Uint8Array(length))].map((byte) => ALPHABET[byte % ALPHABET.length]).join("");
}

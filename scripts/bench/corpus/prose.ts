/** Gives numbers from 0 up to 1. */
export type Random = () => number;

/** A counter passed through MurmurHash3's finaliser: the same numbers on every machine, and unrelated for near seeds. */
export function seeded(seed: number): Random {
  let state = Math.imul(seed + 1, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

export const below = (random: Random, limit: number): number => Math.floor(random() * limit);

/** A rank under `limit`, whose chance falls as 1/rank: Zipf's law. */
export const zipf = (random: Random, limit: number): number => Math.floor((limit + 1) ** random()) - 1;

export const letters = (random: Random, alphabet: string, length: number): string =>
  Array.from({ length }, () => alphabet[below(random, alphabet.length)]).join("");

export const COMMON =
  `the of to and a in is for that we on it with as be are this by or not from at an each when must will
  if which can should all one has have new use before after only our team service data change request release user
  time review build test error days account customer deploy queue record policy access report database storage
  network backup incident owner version support security schedule payment limit decision`.split(/\s+/);
const VOCABULARY = 50_000;

const words = new Map(COMMON.entries());

function wordOf(rank: number): string {
  const known = words.get(rank);
  if (known) return known;
  const random = seeded(-rank - 2);
  const syllable = (): string =>
    letters(random, "bcdfglmnprstv", 1) + letters(random, "aeeiou", 1) + letters(random, "lnrst", below(random, 2));
  const word = Array.from({ length: 2 + below(random, rank < 1000 ? 1 : 3) }, syllable).join("");
  words.set(rank, word);
  return word;
}

export function phrase(random: Random, length: number): string {
  const text = Array.from({ length }, () => wordOf(zipf(random, VOCABULARY))).join(" ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function sentence(random: Random): string {
  const aside = random() < 0.3 ? `, ${phrase(random, 3 + below(random, 6)).toLowerCase()}` : "";
  return `${phrase(random, 6 + below(random, 12))}${aside}.`;
}

const MEDIAN_LENGTH = 900;
const SPREAD = 0.7;

/** Paragraphs, headings, lists and code. Lengths are log-normal, as those of documents are. */
export function prose(random: Random): string {
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const length = MEDIAN_LENGTH * Math.exp(SPREAD * normal);
  const several = (make: () => string): string[] => Array.from({ length: 1 + below(random, 4) }, make);
  const paragraph = (): string => several(() => sentence(random)).join(" ");
  let text = paragraph();
  while (text.length < length - 120) {
    const kind = random();
    if (kind < 0.2) text += `\n\n## ${phrase(random, 3)}\n\n${paragraph()}`;
    else if (kind < 0.35) text += `\n\n${several(() => `- ${sentence(random)}`).join("\n")}`;
    else if (kind < 0.4) text += `\n\n\`\`\`sh\n${phrase(random, 5).toLowerCase()}\n\`\`\``;
    else text += `\n\n${paragraph()}`;
  }
  return text;
}

import { stemmer } from "stemmer";

export interface Word {
  /** As written. */
  text: string;
  lower: string;
  start: number;
  end: number;
  /** The form that words are compared in. Absent when the word carries no subject matter. */
  term?: string;
}

/** A word list, written as one string. */
export function wordSet(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

const FUNCTION_WORDS = wordSet(`
  a about above across after again against all also although always am among an and another any anyone anything are as
  at be because been before being below between both but by can cannot could did do does doing done down during each eg
  either else etc even ever every everyone everything for from further had has have having he her here him his how
  however i ie if in instead into is it its itself just may me might more most much must my neither never no nobody
  none nor not nothing now of off on once one only onto or other our out over own per please rather same shall she
  should since so some someone something still such than that the their them themselves then there therefore these they
  this those though through thus to too under unless until up upon us very via was we were what when whenever where
  whether which while who whom whose why will with within without would yet you your get gets got going
  der die das und ist sind ein eine nicht mit von zu den dem für auf werden wird wir im
  le la les des du de et est sont un une pour dans que qui pas nous el los las y es en por con para se una del`);

/** Everyday verbs of rules that mean the same, so that a rewording is not taken for another subject. */
const SYNONYMS = new Map(
  [
    "keep kept retain retention preserve",
    "delete remove purge erase",
    "start begin began commence",
    "send sent transmit",
    "show shown display",
    "write written wrote",
    "run ran",
    "take taken took",
    "make made",
    "hold held",
    "build built",
    "pay paid",
    "give given",
    "choose chose chosen",
    "happen occur",
    "approve approval",
    "deploy deployment",
    "respond response reply",
  ].flatMap((line) => {
    const stems = line.split(" ").map(stemmer);
    return stems.map((stem) => [stem, stems[0] ?? stem] as const);
  }),
);

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const LETTER = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])`;
/** Scripts written without spaces are read as overlapping pairs of characters. */
const WORD = new RegExp(`(?=([${UNSPACED}]{2})).|${LETTER}{1,60}(?:['’][a-z]{1,2})?`, "giu");

/** What `WORD` matches in a text that is all ASCII, several times faster. */
const ASCII_WORD = /[a-z\d]{1,60}(?:'[a-z]{1,2})?/gi;
const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

export function termOf(lower: string): string | undefined {
  const bare = lower.replace(/['’](?:s|re|ve|ll|d|m)$/, "");
  if (bare.length < 2 || FUNCTION_WORDS.has(bare) || /^\d|n['’]t$/.test(bare)) return undefined;
  const stem = stemmer(bare);
  return SYNONYMS.get(stem) ?? stem;
}

type Spelling = Pick<Word, "text" | "lower" | "term">;

/** A field repeats its words endlessly. Keeping each once saves stemming it again, and a copy at every use. */
const spellings = new Map<string, Spelling>();
const SPELLINGS_KEPT = 500_000;

function spellingOf(text: string): Spelling {
  const known = spellings.get(text);
  if (known) return known;
  if (spellings.size >= SPELLINGS_KEPT) spellings.clear();
  const lower = text.toLowerCase();
  const spelling = { text, lower, term: termOf(lower) };
  spellings.set(text, spelling);
  return spelling;
}

export function wordsOf(source: string): Word[] {
  const [words, pattern]: [Word[], RegExp] = [[], isAscii(source) ? ASCII_WORD : WORD];
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const { text, lower, term } = spellingOf(match[1] ?? match[0]);
    words.push({ text, lower, start: match.index, end: pattern.lastIndex, term });
  }
  return words;
}

export function termsIn(words: Pick<Word, "term">[]): string[] {
  const terms: string[] = [];
  for (const { term } of words) if (term !== undefined) terms.push(term);
  return terms;
}

export function termsOf(text: string): string[] {
  return termsIn(isAscii(text) ? (text.match(ASCII_WORD) ?? []).map(spellingOf) : wordsOf(text));
}

/** The local models read English. They find any two texts in another script alike. */
export function isLatin(text: string): boolean {
  return isAscii(text) || text.replace(/[^a-z]/gi, "").length >= 0.9 * text.replace(/\P{L}/gu, "").length;
}

/** The start of `text`, cut at a word. */
export function head(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const space = text.lastIndexOf(" ", chars);
  return text.slice(0, space > chars / 2 ? space : chars).replace(/[\ud800-\udbff]$/, "");
}

/** A short extract in quotation marks, for a why. */
export function extract(text: string, chars = 90): string {
  const start = head(text, chars);
  return `“${start.replace(/[.,;:]$/, "")}${start === text ? "" : "…"}”`;
}

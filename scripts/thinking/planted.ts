import { shuffler } from "@fieldwork/invocables/emergence/chance";

export type Shuffle = "texts" | "links" | "words";

const SUBJECTS = "cache queue gateway ledger mailer printer scanner scheduler router indexer archive billing".split(
  " ",
);
const WORDS = {
  incident: "outage paged alarm customers minutes recovered degraded impact",
  runbook: "restart verify command console drain confirm terminal procedure",
  aside: "lunch garden weather holiday chess coffee bicycle concert poem recipe museum river novel picnic violin comet",
};

/**
 * A field in which incidents link to runbooks, among asides that link anywhere. No word is in every note of a kind,
 * and the files' names say nothing. A shuffle keeps every word and the number of links, and takes the order away.
 */
export function planted(seed: number, shuffle?: Shuffle) {
  const shuffled = shuffler(seed);
  const names = shuffled(Array.from({ length: 3 * SUBJECTS.length }, (_, at) => `n${at}`));
  const notes = Object.entries(WORDS).flatMap(([kind, words]) =>
    SUBJECTS.map((subject) => ({ kind, subject, words: [subject, ...shuffled(words.split(" ")).slice(0, 5)] })),
  );
  const pool = shuffled(notes.flatMap(({ words }) => words));
  const texts = shuffle === "texts" ? shuffled(notes) : notes;
  const files = notes.map(({ kind }, at): [string, string] => {
    const anywhere = shuffled(names).find((name) => name !== names[at]);
    const planned = kind === "incident" && shuffle !== "links" ? names[at + SUBJECTS.length] : anywhere;
    const isLinked = kind === "incident" || (kind === "aside" && at % 3 === 0);
    const words = shuffle === "words" ? pool.splice(0, 6) : (texts[at]?.words ?? []);
    return [
      `fields/ops/${names[at]}.md`,
      `${isLinked ? `---\nrelates: [ops/${planned}]\n---\n` : ""}The ${words.join(" ")}.\n`,
    ];
  });
  const ids = (kind: string): string[] => notes.flatMap((note, at) => (note.kind === kind ? `ops/${names[at]}` : []));
  return { files: Object.fromEntries(files), incidents: ids("incident"), runbooks: ids("runbook") };
}

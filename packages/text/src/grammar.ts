import model from "wink-eng-lite-web-model";
import winkNLP, { type WinkMethods } from "wink-nlp";

/** A word or mark, with its Universal Dependencies tag, such as NOUN, VERB or AUX. */
export interface Tagged {
  start: number;
  end: number;
  tag: string;
}

let tagger: WinkMethods | undefined;

/** The parts of speech of an English sentence. */
export function tagsOf(sentence: string): Tagged[] {
  tagger ??= winkNLP(model, ["pos"]);
  // The tagger takes most first words for names, by their capital.
  const lowered = sentence.slice(0, 2000).replace(/^[A-Z](?=[a-z]+\b)/, (letter) => letter.toLowerCase());
  const tokens = tagger.readDoc(lowered).tokens();
  const tags = tokens.out(tagger.its.pos);
  let end = 0;
  return tokens.out().map((token, at) => {
    const start = Math.max(end, lowered.indexOf(token, end));
    end = start + token.length;
    return { start, end, tag: tags[at] ?? "X" };
  });
}

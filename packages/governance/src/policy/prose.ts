import { sentencesOf } from "@fieldwork/text";

/** One sentence of a policy, and the paragraph or list item that it stands in. */
export interface Sentence {
  text: string;
  block: number;
  /** It opens a list item. */
  listed: boolean;
}

const LIST_MARK = /^\s*(?:[-*+]|\d+[.)])\s+/;
const DUTY = /\b(?:must|shall|may not|may only|should|never|always|(?:is|are) (?:not allowed|forbidden|required))\b/i;
const COMMAND =
  /^(?:also,? )?(?:never|always|do not|don['’]t|no \w+ may|add|ask|avoid|check|cite|commit|delete|deploy|document|ensure|give|include|keep|leave|log|make|mark|prefer|put|quote|record|remove|report|review|run|say|send|sign|store|tell|test|treat|update|use|write)\s/i;
/** These begin an explanation, whatever duty it goes on to mention. */
const REASON = /^(?:because|otherwise|this|that|it|so|why|rationale|reason|explanation|for example|without|if)\b/i;

/** Whether a sentence lays down a duty, rather than explaining one. */
export function isRule(sentence: string): boolean {
  return COMMAND.test(sentence) || (DUTY.test(sentence) && !REASON.test(sentence));
}

/** A comment is a note to people, and no part of a policy. */
export const withoutComments = (markdown: string): string => markdown.replace(/<!--.*?(?:-->|$)/gs, "");

/** The sentences of markdown, less its code, its comments and the headings that merely name it. */
export function sentencesIn(markdown: string): Sentence[] {
  const blocks = withoutComments(markdown)
    .replace(/^(```|~~~).*?(?:^\1|$(?![\s\S]))/gms, "")
    .replace(/^.+\n(?:=+|-{2,})[ \t]*$/gm, "")
    .replace(/^#{1,6}[ \t]+(.*)$/gm, (_, title: string) =>
      /[.!]$/.test(title) || DUTY.test(title) ? `\n${title}\n` : "",
    )
    .split(/\n\s*\n|\n(?=[ \t]*(?:[-*+]|\d+[.)])\s)/)
    .filter((block) => block.trim() !== "");
  return blocks.flatMap((source, block) => {
    const plain = source
      .replace(LIST_MARK, "")
      .replace(/^[ \t]*>|\*\*|__/gm, "")
      .replace(/\s+/g, " ");
    return sentencesOf(plain, { whole: true })
      .filter((text) => /[\p{L}\p{N}]/u.test(text))
      .map((text, at) => ({ text, block, listed: at === 0 && LIST_MARK.test(source) }));
  });
}

const MOST_WORDS = 60;
const SECOND_DUTY =
  /(?:;|,? and|,? but|,? also)\s+(?:also )?(?:never|always|do not|don['’]t|(?:[\w-]+ ){1,3}(?:must|shall|should))\s/i;

/** How a text falls short of one sentence and its explanation, with the passages that show it. */
export function atomicFaults(markdown: string): { message: string; quotes: string[] }[] {
  const [first, ...rest] = sentencesIn(markdown);
  if (!first) return [{ message: "It has no sentence that says what the rule is.", quotes: [] }];
  const explainedApart = rest.some(({ block }) => block !== first.block);
  const further = rest.filter(({ text, block, listed }) =>
    block === first.block
      ? explainedApart || isRule(text)
      : (listed && (first.listed || isRule(text))) || /^(?:also|never|always)\b/i.test(text),
  );
  return [
    further.length > 0 && {
      message: "It says more than one thing. Keep one sentence, and make each other rule a policy of its own.",
      quotes: [first, ...further.slice(0, 3)].map(({ text }) => text),
    },
    isRule(first.text) &&
      SECOND_DUTY.test(first.text) && {
        message: "Its sentence joins two rules. Make each a policy of its own.",
        quotes: [first.text],
      },
    first.text.split(" ").length > MOST_WORDS && {
      message: `Its sentence has more than ${MOST_WORDS} words. Move the detail into the explanation.`,
      quotes: [first.text],
    },
    rest.length === 0 && {
      message: "It has no explanation. Say why, with --why or in a paragraph after the sentence.",
      quotes: [first.text],
    },
  ].filter((fault) => fault !== false);
}

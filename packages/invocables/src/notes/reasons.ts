/** Words that bring in a reason after what it explains. */
const REASON_FOLLOWS =
  /\b(?:because|since(?! (?:\d|then|last))|so that|in order to|so as to|due to|owing to|given that|thanks to|on the grounds|otherwise|or else|as (?:it|they|this|that|we|there)|as required by|for (?:\w+ ){1,3}reasons|for (?:safety|security|speed|simplicity|consistency|compliance)(?=[.,]|$)|to (?:not )?(?:avoid|prevent|reduce|ensure|protect|save|limit|simplify|comply(?! with (?:it|this|them)\b)|satisfy|minimi[sz]e|maximi[sz]e|improve|speed|cut|catch|lower|spare|concentrate|guarantee)|(?<!\b(?:need|needs|have|has|had|want|able|required|going|decided|agreed|chose|ability|continue|allowed) )to (?:keep|make|allow|enable|let|give|help|stop|meet|stay|maintain|support|remove)|which (?:\w+ )?(?:means|keeps?|makes?|lets?|allows?|gives?|avoids?|saves?|reduces?|prevents?)|so (?:we|it|they|you|nobody|no one|people|everyone)|weil|damit|parce que|afin de|porque)\b|, so (?=\w)|因为|因為|ため/i;
/** Words that bring in a conclusion after its reason. */
const REASON_PRECEDES =
  /\b(?:(?:that|this|which) is why|that['’]s why|therefore|hence|for (?:this|that) reason|as a result|in light of this)\b|, so (?!that\b)/i;
/** The opening of a sentence that explains the one before it. */
const EXPLAINS_PREVIOUS =
  /^(?:(?:this|that|it) (?:\w+ )?(?:because|way|means|keeps?|makes?|lets?|allows?|gives?|avoids?|saves?|reduces?|prevents?|ensures?|protects?|helps?|stops?|limits?|conforms|complies)|the reason|(?:reason|rationale|why):|otherwise)/i;

/** "The reason we use X is that" names what it explains. */
const REASON_FOR = /^the (?:\w+ )?reason (?:why |that |for |(?=we ))(?!this|that|it\b)(.{3,200}?) (?:is|was)\b/i;
const PROBLEM =
  /\b(?:problems?|risks?|dangerous|undesirable|conflicts?|caus(?:es|ed|ing)|outages?|too \w+|slow\w{0,2}|expensive|fail(?:s|ed)|cannot|painful|unreliable|lost|leak\w{0,2}|block(?:s|ed)|overload\w{0,2}|waste[sd]?|costs?|costly|difficult|hard to|burden|complain\w{0,3}|confus\w{2,3}|bottleneck|can only|breaks?|broken?)\b/i;
const GAIN =
  /\b(?:we want|benefits?|advantages?|simpl(?:e|er|ify|ifies)|easier|faster|cheaper|safer|saves?|reduces?|less|fewer|best practice|no longer|(?:gives|lets|spares) us)\b/i;

/** A record gives its reason without "because": as a problem before the decision, or a gain after it. */
export function namesProblem(sentence: string): boolean {
  return PROBLEM.test(sentence);
}

export function namesGain(sentence: string): boolean {
  return GAIN.test(sentence);
}

export function givesReason(sentence: string): boolean {
  return REASON_FOLLOWS.test(sentence) || REASON_PRECEDES.test(sentence) || EXPLAINS_PREVIOUS.test(sentence);
}

/** In "allows users to stop a job" the infinitive is what is granted or demanded, and no reason. */
const TAKES_INFINITIVE = /\b(?:allow|enable|permit|require|prompt|able|ability|capability|option|means|way)s?\b/i;

/** What a sentence asserts, without the reason that it gives. */
export function assertionOf(sentence: string): string {
  const reason = REASON_FOLLOWS.exec(sentence);
  if (!reason) return sentence;
  if (/^to /i.test(reason[0]) && TAKES_INFINITIVE.test(sentence.slice(0, reason.index))) return sentence;
  if (reason.index > 0) return sentence.slice(0, reason.index).replace(/[ ,]$/, "").replace(/,$/, "");
  return sentence.slice(sentence.indexOf(",") + 1).trim();
}

/** The things that `sentence` may be giving a reason for. */
export function explainedBy(sentence: string, previous: string): string[] {
  const named = REASON_FOR.exec(sentence)?.[1];
  if (named) return [named];
  if (EXPLAINS_PREVIOUS.test(sentence)) return [previous];
  const conclusion = REASON_PRECEDES.exec(sentence);
  return [
    ...(conclusion ? [sentence.slice(conclusion.index + conclusion[0].length)] : []),
    ...(REASON_FOLLOWS.test(sentence) ? [assertionOf(sentence)] : []),
  ];
}

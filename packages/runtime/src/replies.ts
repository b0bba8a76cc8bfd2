/** From Node 24 on, `readline` takes these for line breaks. JSON allows them unescaped. */
const SEPARATORS = /[\u2028\u2029]/g;

/** What a request came to. `outcome` is an error's code, or a word for a success. */
export interface Reply {
  json: string;
  outcome: string;
}

export const jsonOf = (value: unknown): string =>
  JSON.stringify(value).replace(SEPARATORS, (found) => `\\u${found.charCodeAt(0).toString(16)}`);

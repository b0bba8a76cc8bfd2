import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import * as z from "zod";
import { type ModelPaths, pathOf } from "../catalog.ts";
import type { ModelInput } from "./messages.ts";

/** Both models were tuned on shorter texts than this, and the cost of attention grows with its square. */
const MAX_TOKENS = 256;

const tokenizerConfig = z.looseObject({ cls_token: z.string(), sep_token: z.string() });

export function readJson(paths: ModelPaths, name: string): unknown {
  return JSON.parse(readFileSync(pathOf(paths, name), "utf8"));
}

/** Cuts the longer text first, so that a short statement is kept whole beside a long one. */
export function truncate(texts: number[][], budget: number): number[][] {
  const [first = [], second = []] = texts;
  // An odd token goes to the longer text, as in the publisher's tokenizer.
  const half = first.length > second.length ? Math.ceil(budget / 2) : Math.floor(budget / 2);
  const keptOfFirst = Math.min(first.length, Math.max(half, budget - second.length));
  return texts.map((ids, index) => ids.slice(0, index === 0 ? keptOfFirst : budget - keptOfFirst));
}

/** Gives a function from one or two texts to the ids of `[CLS] a [SEP]` or `[CLS] a [SEP] b [SEP]`. */
export function loadTokenizer(paths: ModelPaths): (input: ModelInput) => number[] {
  const config = tokenizerConfig.parse(readJson(paths, "tokenizer_config.json"));
  const tokenizer = new Tokenizer(z.looseObject({}).parse(readJson(paths, "tokenizer.json")), config);
  const idsOf = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;
  const start = idsOf(config.cls_token);
  const separator = idsOf(config.sep_token);
  // The library's own pair encoding cannot truncate, and it takes an empty second text for none.
  return (input) => {
    const texts = truncate(input.map(idsOf), MAX_TOKENS - 1 - input.length);
    return [...start, ...texts.flatMap((ids) => [...ids, ...separator])];
  };
}

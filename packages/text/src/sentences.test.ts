import { expect, test } from "vitest";
import { sentencesOf } from "./sentences.ts";

test.each([
  [["Ship it.", "Is it up?", "Yes!"]],
  [["Use a cache, e.g. Redis, with approx. 2 GB."]],
  [["Run `make. All` and read [the docs. Now](a.md).", "Then stop."]],
  [["It needs v1.2. and no more."]],
  [['He said "stop."', "**So we did.**", "Good."]],
  [["出荷する。", "確認する。"]],
])("%j are cut where they were joined", (sentences) => {
  expect(sentencesOf(sentences.join(" "))).toEqual(sentences);
  expect(sentencesOf(sentences.join(" "), { whole: true })).toEqual(sentences);
});

test("a semicolon ends a claim, and no whole sentence", () => {
  expect(sentencesOf("Never push; always ask.")).toEqual(["Never push;", "always ask."]);
  expect(sentencesOf("Never push; always ask.", { whole: true })).toEqual(["Never push; always ask."]);
});

test("a whole sentence may end with the mark of any script", () => {
  expect(sentencesOf("यह नियम है। यह कारण है।", { whole: true })).toHaveLength(2);
});

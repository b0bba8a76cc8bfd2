import { expect, test } from "vitest";
import { findQuote } from "./quote-places.ts";

test("finds a quote that has been wrapped anew, in a file as Windows saves it", () => {
  expect(findQuote("\uFEFF# Cafe\u0301\r\n\r\nA cafe\u0301. We keep\r\n  logs. More.\r\n", "We keep logs.")).toEqual({
    line: 3,
    column: 10,
    quote: "We keep\n  logs.",
    text: "A cafe\u0301. We keep\n  logs. More.",
  });
});

test("picks the nearest of several places, and none for words that are not there", () => {
  const text = "twice\n\n\n\ntwice twice\n\n\n\ntwice";
  expect([1, 4, 9].map((near) => findQuote(text, "twice", near)?.line)).toEqual([1, 5, 9]);
  expect([findQuote(text, "thrice"), findQuote(text, " ")]).toEqual([undefined, undefined]);
});

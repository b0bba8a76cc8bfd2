import { render } from "preact-render-to-string";
import { expect, it } from "vitest";
import { Markdown } from "./markdown.tsx";

const html = (text: string): string =>
  render(Markdown({ text, resolve: (target) => (target === "known" ? "#/field?chunk=known" : undefined) }));

it("shows HTML as text, and an image as its description", () => {
  const page = html("<b>bold</b> ![a chart](https://example.com/chart.png)");
  expect(page).toContain("&lt;b&gt;bold");
  expect(page).toContain("image: a chart");
  expect(page).not.toContain("chart.png");
});

it("links only to the web and to notes that exist", () => {
  expect(html("[[known|A]] [[missing]] [file](../x.sh) [web](https://example.com)").match(/<a.*?>/g)).toEqual([
    '<a href="#/field?chunk=known">',
    "<a>",
    "<a>",
    '<a href="https://example.com" target="_blank" rel="noopener noreferrer">',
  ]);
});

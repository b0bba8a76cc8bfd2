import { expect, it } from "vitest";
import { inertMarkdown } from "./markdown-render.ts";

const html = (text: string): string =>
  inertMarkdown((target, { section = "" }) => (target === "known" ? `#/known/${section}` : undefined))
    .render(text)
    .replace(/ data-lines=".*?"/g, "");

it("keeps the layout of HTML without its attributes, and shows other tags as text", () => {
  expect(html('<table onclick="x()"><tr><td colspan=2 style="a>b">R&amp;D <name></td></tr></table><!-- a -->')).toBe(
    '<table><tr><td colspan="2">R&amp;D &lt;name&gt;</td></tr></table>',
  );
});

it.each([
  "<script>x()</script>",
  '<div><a href="javascript:x()">a</a><img src=x onerror=x()><iframe src="x"></iframe></div>',
  '<div id="a&quot; onclick=&quot;x()"><svg onload=x()><b onclick=x() <i>',
  `<p id='"><script>x()</script>'>`,
  "![a chart](https://example.com/chart.png)",
])("lets nothing in %s run or load", (text) => {
  for (const tag of html(text).match(/<[^>]*>/g) ?? [])
    expect(tag).toMatch(/^<\/?(?:pre|div|a|p|i|span)(?: (?:class|data-section)="[^"]*")?>$/);
});

it("links only to the web and to notes that exist", () => {
  const text = "[[known|A]] [B](known#caf%C3%A9) [[missing]] [file](../x.sh) README.md, https://example.com/a_b.";
  expect(html(text).match(/<a.*?>/g)).toEqual([
    '<a href="#/known/">',
    '<a href="#/known/café">',
    "<a>",
    "<a>",
    '<a href="https://example.com/a_b" target="_blank" rel="noopener noreferrer">',
  ]);
});

it("gives tasks their boxes, and shows front matter as it is", () => {
  expect(html("- [ ] Ask\n- [x] Tell\n- [y] Other").match(/<li>.*/g)).toEqual([
    '<li><input type="checkbox" disabled> Ask</li>',
    '<li><input type="checkbox" disabled checked> Tell</li>',
    "<li>[y] Other</li>",
  ]);
  expect(html("---\nowner: me\n---\nText")).toBe("<pre><code>owner: me\n</code></pre>\n<p>Text</p>\n");
});

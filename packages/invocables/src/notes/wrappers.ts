/** A callout's or an admonition's first line, a tab's, or a site generator's tag. What follows it is a title. */
const MARK =
  /^(?:\[![\w-]{1,30}\][+-]?|:{3,} ?[\w{}-]{0,30}|(?:!!!|\?\?\?\+?) [\w-]{1,30}|===[+!]? (?=")|\/{3,}(?: [\w-]{1,30})?|\{\{[<%][^{}]{0,300}[>%]\}\}|\{%[^{}]{0,300}%\})/;
/** HTML and JSX tags. Those that hold code, and those that style a part of a sentence, stay. */
const TAGS =
  /^(?:<\/?(?!(?:pre|script|style|textarea|code|kbd|a|b|i|em|strong|span)[\s>])[A-Za-z][\w.-]{0,40}(?:\s[^<>]{0,500})?\/?>[ \t]{0,8}){1,20}/;
const LAST_TAG = /(?:<\/[\w.-]{1,40}>|\{\{[<%] ?\/[^{}]{0,60}\}\})$/;
const FENCE = /^(?:`{3,}(?!.{0,200}`)|~{3,})/;

/**
 * Takes away what wraps prose in callouts, admonitions, tabs and HTML, which markdown would read as code, as markup or
 * as part of a sentence. For each of `unwrapped`, `lines` holds the line as it was written, and `numbers` its number.
 */
export function unwrap(written: readonly string[]): { lines: string[]; numbers: number[]; unwrapped: string[] } {
  const [lines, numbers, unwrapped]: [string[], number[], string[]] = [[], [], []];
  /** For each wrapper that indents its content: by how much, and how much of that is cut. */
  const indents: { least: number; cut: number }[] = [];
  let opened: number | undefined;
  let fence: string | undefined;
  const tomlEnd = written[0] === "+++" ? written.indexOf("+++", 1) : -1;
  for (const [at, line] of written.entries()) {
    if (at <= tomlEnd) continue;
    const put = (text: string, source = line): void => {
      lines.push(source);
      numbers.push(at + 1);
      unwrapped.push(text);
    };
    const indent = line.search(/[^ \t]/);
    if (indent < 0) {
      put(line);
      continue;
    }
    while ((indents.at(-1)?.least ?? 0) > indent) indents.pop();
    if (opened !== undefined && indent > opened) indents.push({ least: indent, cut: indent - opened });
    opened = undefined;
    const shown = line.slice(indents.at(-1)?.cut ?? 0);
    const [margin = ""] = /^[ \t>]{0,200}/.exec(shown) ?? [];
    const content = shown.slice(margin.length).trimEnd();
    const isCode = fence !== undefined;
    fence = fence ? (content.startsWith(fence) ? undefined : fence) : FENCE.exec(content)?.[0];
    const [wrapper] = (isCode ? undefined : (MARK.exec(content) ?? TAGS.exec(content))) ?? [];
    if (wrapper === undefined) {
      put(shown);
      continue;
    }
    const rest = content.slice(wrapper.length).trim();
    const isTitle = !/^[<{]/.test(wrapper) || /<(?:summary|h\d)\b/i.test(wrapper);
    put(margin, "");
    if (rest && (!isTitle || /[.!](?:<\/\w{1,10}>)?$/.test(rest))) put(margin + rest);
    if (isTitle || LAST_TAG.test(rest.slice(-80))) put(margin, "");
    if (!/^<\//.test(wrapper)) opened = margin.length;
  }
  return { lines, numbers, unwrapped };
}

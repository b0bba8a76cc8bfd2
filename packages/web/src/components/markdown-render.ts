import GithubSlugger from "github-slugger";
import MarkdownIt, { type StateBlock, type StateCore, type StateInline } from "markdown-it";
import { type HtmlWriter, inertHtml } from "./markdown-html.ts";

/** Turns a link to a note into a link within the page, if it names one. The target of a link to the same note is "". */
export type Resolve = (target: string, link: { isWiki: boolean; section?: string }) => string | undefined;

const EXTERNAL = /^(?:https?|mailto):/i;
const WIKILINK = /!?\[\[([^[\]|#\n]{0,512}?)(#[^[\]|\n]{0,512}?)?(?:\\?\|([^[\]\n]{1,512}))?\]\](?!\()/y;

function wikilink(state: StateInline, isSilent: boolean): boolean {
  WIKILINK.lastIndex = state.pos;
  const [whole, target = "", section = "", label = target + section] = WIKILINK.exec(state.src) ?? [];
  if (!whole || !label || state.pos + whole.length > state.posMax) return false;
  if (!isSilent) {
    const link = state.push("link_open", "a", 1);
    link.attrSet("href", target.trim() + section);
    link.markup = "[[";
    state.push("text", "", 0).content = label;
    state.push("link_close", "a", -1);
  }
  state.pos += whole.length;
  return true;
}

function frontMatter(state: StateBlock, line: number): boolean {
  const content = line === 0 && state.level === 0 && /^--- *\n(?=[\w#"'])(.*?\n)--- *$/ms.exec(state.src);
  if (!content || content.index > 0) return false;
  state.line = content[0].split("\n").length;
  Object.assign(state.push("code_block", "code", 0), { content: content[1], map: [0, state.line] });
  return true;
}

/** Gives each block its lines in the source, each heading its anchor, and each task its box. */
function annotate({ tokens, Token }: StateCore): void {
  const slugger = new GithubSlugger();
  for (const [at, token] of tokens.entries()) {
    if (token.map) token.attrSet("data-lines", `${token.map[0] + 1} ${token.map[1]}`);
    const words = tokens[at + 1]?.children?.filter(({ type }) => type === "text" || type === "code_inline") ?? [];
    const [first, last] = [words[0], words.at(-1)];
    if (token.type === "heading_open" && last) {
      const own = /\{#([^\s{}]+)\}$/.exec(last.content);
      last.content = last.content.slice(0, own?.index);
      token.attrSet("data-section", own?.[1] ?? slugger.slug(words.map(({ content }) => content).join("")));
    }
    const task = tokens[at - 1]?.type === "list_item_open" && /^\[([ xX])\] /.exec(tokens[at + 1]?.content ?? "");
    if (task && first?.content.startsWith(task[0])) {
      first.content = first.content.slice("[ ]".length);
      tokens[at + 1]?.children?.unshift(new Token(task[1] === " " ? "task" : "done", "input", 0));
    }
  }
}

/** Nothing that it writes runs or loads: an image is its description, and a link goes to the web, to a note or nowhere. */
export function inertMarkdown(resolve: Resolve): InstanceType<typeof MarkdownIt> {
  const markdown = new MarkdownIt({ html: true, linkify: true });
  // `README.md` and `setup.py` would pass for hosts.
  markdown.linkify.set({ fuzzyLink: false });
  // The server lists a note's links as they were typed.
  markdown.normalizeLink = (destination) => destination;
  const { escapeHtml } = markdown.utils;
  const link = (destination: string, isWiki = false): string => {
    if (EXTERNAL.test(destination))
      return `<a href="${escapeHtml(destination)}" target="_blank" rel="noopener noreferrer">`;
    const target = destination.replace(isWiki ? /[#^].*/ : /[#?].*/, "");
    const section = markdown.normalizeLinkText(/#(.*)/.exec(destination)?.[1] ?? "") || undefined;
    const href = target || section ? resolve(target, { isWiki, section }) : undefined;
    if (!target && section) return `<a href="${escapeHtml(href ?? "#")}" data-to="${escapeHtml(section)}">`;
    return href ? `<a href="${escapeHtml(href)}">` : "<a>";
  };
  const writer: HtmlWriter = {
    escape: escapeHtml,
    link,
    image: (description) => `<span class="tag">image: ${escapeHtml(description || "not shown")}</span>`,
  };
  const { rules } = markdown.renderer;
  rules.image = (tokens, at) => writer.image(tokens[at]?.content ?? "");
  rules.link_open = (tokens, at) => link(String(tokens[at]?.attrGet("href") ?? ""), tokens[at]?.markup === "[[");
  rules.html_inline = (tokens, at) => inertHtml(tokens[at]?.content ?? "", writer);
  // A block may open a tag that a later one closes, so nothing can be put around it. Its first tag takes the lines.
  rules.html_block = (tokens, at) =>
    inertHtml(tokens[at]?.content ?? "", writer).replace(
      /^\s*<\w+/,
      `$& data-lines="${tokens[at]?.attrGet("data-lines")}"`,
    );
  rules.task = () => '<input type="checkbox" disabled>';
  rules.done = () => '<input type="checkbox" disabled checked>';
  // The page allows no inline style, which is all that a table's alignment is.
  rules.th_open = () => "<th>";
  rules.td_open = () => "<td>";
  markdown.inline.ruler.before("link", "wikilink", wikilink);
  markdown.block.ruler.before("table", "front_matter", frontMatter);
  markdown.core.ruler.push("annotate", annotate);
  return markdown;
}

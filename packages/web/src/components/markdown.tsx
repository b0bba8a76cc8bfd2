import MarkdownIt from "markdown-it";
import type { JSX } from "preact";

/** Turns the target of a link to another note into a link within the page, if it names one. */
type Resolve = (target: string) => string | undefined;

const EXTERNAL = /^(?:https?|mailto):/i;
const WIKILINK = /^\[\[([^[\]|#\n]{1,512})(?:#[^[\]|\n]{0,512})?(?:\|([^[\]\n]{1,512}))?\]\]/;

/** A note's HTML is shown as text, an image as its description, and a link goes to the web or to a note, or nowhere. */
function inertMarkdown(resolve: Resolve): InstanceType<typeof MarkdownIt> {
  const markdown = new MarkdownIt({ html: false });
  const { escapeHtml } = markdown.utils;
  const opening = (target: string): string => {
    if (EXTERNAL.test(target)) return `<a href="${escapeHtml(target)}" target="_blank" rel="noopener noreferrer">`;
    const link = resolve(target);
    return link ? `<a href="${escapeHtml(link)}">` : "<a>";
  };
  const { rules } = markdown.renderer;
  rules.image = (tokens, at) => `<span class="tag">image: ${escapeHtml(tokens[at]?.content || "not shown")}</span>`;
  rules.link_open = (tokens, at) => {
    const href = String(tokens[at]?.attrGet("href") ?? "");
    return opening(EXTERNAL.test(href) ? href : markdown.normalizeLinkText(href).replace(/[#?].*/, ""));
  };
  // The page allows no inline style, which is all that a table's alignment is.
  rules.th_open = () => "<th>";
  rules.td_open = () => "<td>";
  markdown.inline.ruler.before("link", "wikilink", (state, isSilent) => {
    const [whole, target = "", label = target] =
      (state.src[state.pos] === "[" && WIKILINK.exec(state.src.slice(state.pos))) || [];
    if (!whole || state.pos + whole.length > state.posMax) return false;
    if (!isSilent) {
      state.push("link_open", "a", 1).attrSet("href", target.trim());
      state.push("text", "", 0).content = label;
      state.push("link_close", "a", -1);
    }
    state.pos += whole.length;
    return true;
  });
  return markdown;
}

export function Markdown({ text, resolve = () => undefined }: { text: string; resolve?: Resolve }): JSX.Element {
  const html = inertMarkdown(resolve).render(text);
  return <div class="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}

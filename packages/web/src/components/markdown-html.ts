const LAYOUT = new Set(
  `abbr b blockquote br caption center code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i ins kbd li
  ol p picture pre s section small span strong sub summary sup table tbody td tfoot th thead tr u ul`.split(/\s+/),
);
const EMBEDDED = new Set(["audio", "embed", "iframe", "object", "video"]);
const UNSEEN = new Set(["col", "colgroup", "source", "track"]);

const PIECE = /<!--.*?-->|<(\/?)([a-z][a-z\d-]*)((?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*|\/)?)>|&#?\w+;|[<>&"]/gis;

/** How the markdown around it writes text, links and images. */
export interface HtmlWriter {
  escape(text: string): string;
  link(destination: string): string;
  image(description: string): string;
}

/**
 * A note's HTML, written anew from a fixed list of tags, so that nothing of it but text reaches the page. Comments are
 * left out, and any other tag, which is often a placeholder such as `<name>`, is shown as text.
 */
export function inertHtml(html: string, writer: HtmlWriter): string {
  if (/^\s*<(?:script|style)\b/i.test(html)) return `<pre>${writer.escape(html)}</pre>`;
  return html.replace(PIECE, (piece, slash = "", tag = "", attributes = "") => {
    const name: string = tag.toLowerCase();
    const attribute = (key: string): string =>
      new RegExp(`\\s${key}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|(\\S+))`, "i").exec(attributes)?.slice(1).join("") ?? "";
    if (piece.startsWith("<!--") || UNSEEN.has(name)) return "";
    if (EMBEDDED.has(name)) return slash ? "" : `<span class="tag">${name}: not shown</span>`;
    if (name === "img") return writer.image(attribute("alt"));
    if (name !== "a" && !LAYOUT.has(name)) return /^&./.test(piece) ? piece : writer.escape(piece);
    if (slash) return `</${name}>`;
    const section = attribute("id") || attribute("name");
    const anchor = section && ` data-section="${writer.escape(section)}"`;
    if (name === "a")
      return (anchor && `<span${anchor}></span>`) + writer.link(attribute("href").replaceAll("&amp;", "&"));
    const spans = ["colspan", "rowspan"].map((key) =>
      Number(attribute(key)) > 1 ? ` ${key}="${Number(attribute(key))}"` : "",
    );
    return `<${name}${anchor}${spans.join("")}>`;
  });
}

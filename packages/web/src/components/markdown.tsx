import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { highlight, type Mark, reveal, sectionIn } from "./markdown-mark.ts";
import { inertMarkdown, type Resolve } from "./markdown-render.ts";

interface Props {
  text: string;
  resolve?: Resolve;
  /** The passage to highlight and scroll to. If its words are not among those shown, its block is highlighted. */
  mark?: Mark;
  /** The heading to scroll to. */
  section?: string;
}

const NOWHERE: Resolve = () => undefined;

export function Markdown({ text, resolve = NOWHERE, mark, section }: Props): JSX.Element {
  const root = useRef<HTMLDivElement>(null);
  const marked = useRef<Element | undefined>(undefined);
  const html = useMemo(() => inertMarkdown(resolve).render(text), [text, resolve]);
  const passage = JSON.stringify([mark?.quote, mark?.line]);
  useLayoutEffect(() => {
    const element = root.current;
    if (!element) return;
    // Highlighting cuts up the text's nodes, so each passage starts from fresh ones.
    element.innerHTML = html;
    marked.current = mark && highlight(element, text, mark);
  }, [html, text, passage]);
  useLayoutEffect(() => reveal(marked.current, "center"), [text, passage]);
  const goTo = (name: string | undefined): void => {
    if (root.current && name) reveal(sectionIn(root.current, name), "start");
  };
  useLayoutEffect(() => goTo(section), [section]);
  const followSection = (event: MouseEvent): void => {
    const link = event.target instanceof Element ? event.target.closest<HTMLElement>("[data-to]") : null;
    if (link?.getAttribute("href") === "#") event.preventDefault();
    goTo(link?.dataset.to);
  };
  // biome-ignore lint/a11y: the clicks are those of the links inside, which the keyboard also makes.
  return <div ref={root} class="prose" onClick={followSection} />;
}

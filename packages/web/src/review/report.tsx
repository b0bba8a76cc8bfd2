import type { ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import { render } from "preact-render-to-string";
import { Finding } from "./finding.tsx";
import { Cautions, FateMark, remarkOn, stateOf, Title } from "./summary.tsx";

/** A review as one page that holds no script, and may load nothing. */
export function reportPage(sheet: ReviewSheet, styles: string): string {
  const { id, run, outlook, fates } = sheet;
  const isOpen = outlook && !run.here && run.status !== "rejected" && run.status !== "reverted";
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Review of ${sheet.id}`}</title>
        <style dangerouslySetInnerHTML={{ __html: styles }} />
      </head>
      <body>
        <div class="sheet report">
          <header class="heading">
            <Title sheet={sheet} />
          </header>
          <Cautions sheet={sheet} />
          {sheet.sections.map(({ title, cards }) => (
            <section key={title}>
              <h2>
                {title} <small>{cards.length}</small>
              </h2>
              {cards.map((card) => {
                const isDropped = outlook?.dropped.some(({ number }) => number === card.number);
                const [fate, remark] = [
                  fates[card.number],
                  remarkOn(sheet, card.number) ?? (isDropped && "will be left out"),
                ];
                return (
                  <Finding key={card.number} card={card} state={stateOf(fate)}>
                    {fate ? <FateMark fate={fate} /> : remark && <span class="verdict fate warning">{remark}</span>}
                  </Finding>
                );
              })}
            </section>
          ))}
          <p class="faint">Model: {sheet.model}</p>
          {isOpen && (
            <pre>{`fieldwork accept ${id}    (--without 1,2 leaves findings out)\nfieldwork reject ${id}`}</pre>
          )}
        </div>
      </body>
    </html>
  );
  return `<!doctype html>\n${render(page)}\n`;
}

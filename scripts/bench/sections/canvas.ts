import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { CHROMIUM, launchBrowser } from "../../browser.ts";
import { fileOf } from "../corpus/notes.ts";
import { define, runOf } from "../invocables.ts";
import { launch } from "../launch.ts";
import type { Bench, Section } from "../section.ts";
import { whileRunning } from "../serve.ts";
import { middle } from "../timing.ts";
import { address } from "./web.ts";

const [WRITES, PAUSE_MS, SETTLE_MS] = [5, 600, 2000];
const VIEWPORT = { width: 1440, height: 860 };
const OPENING = "From opening the address until the graph is drawn";

/** Notes when each new text first shows in the page. The time is taken once the frame that holds it has been drawn. */
const OBSERVER = `window.shown = {};
new MutationObserver(() => {
  const count = document.querySelector("main.field:has(.node) [role=status]")?.textContent.match(/^[\\d,]+/)?.[0];
  if (count) window.notes = Number(count.replaceAll(",", ""));
  const texts = count ? ["drawn", "drawn " + notes] : document.body.textContent.match(/Written at \\d{13}/g) ?? [];
  for (const text of texts.filter((each) => !(each in shown))) {
    shown[text] = 0;
    requestAnimationFrame(() => setTimeout(() => (shown[text] = Date.now())));
  }
}).observe(document, { subtree: true, childList: true, characterData: true });`;

async function shownAt(page: Page, text: string): Promise<number> {
  for (const start = Date.now(); Date.now() - start < 60_000; await sleep(250)) {
    const at = await page.evaluate<number | undefined>(`shown[${JSON.stringify(text)}]`);
    if (at) return at;
  }
  throw new Error(`The page never showed "${text}".`);
}

async function saves({ root, corpus }: Bench, page: Page): Promise<number[]> {
  const notes = await page.evaluate<number>("notes");
  const delays: number[] = [];
  for (let n = 1; n <= WRITES; n++) {
    await sleep(PAUSE_MS);
    const [note, saved] = [corpus.note(corpus.size + n), Date.now()];
    writeFileSync(join(root, note.path), fileOf(note));
    delays.push((await shownAt(page, `drawn ${notes + n}`)) - saved);
  }
  return delays;
}

/** The writes of a run in another process, as they show in its lane. */
async function dispatched({ root, fieldwork }: Bench, page: Page): Promise<number[]> {
  await page.evaluate(`location.hash = "#/live"`);
  await sleep(SETTLE_MS);
  await launch(root, runOf("tick"));
  const texts = [...new Set(fieldwork("review").match(/Written at \d{13}/g))];
  if (texts.length !== WRITES) throw new Error(`The run made ${texts.length} of ${WRITES} writes.`);
  const delays: number[] = [];
  for (const text of texts) delays.push((await shownAt(page, text)) - Number(text.slice(-13)));
  return delays;
}

/** The canvas in headless Chromium: its first view, and a change until it shows. */
export const canvas: Section = async (bench) => {
  const { root, report } = bench;
  if (!CHROMIUM) return report(OPENING, "no Chromium", "ms");
  await define(bench, "ticker", { tick: [WRITES, PAUSE_MS] });
  await whileRunning(root, ["ui", "--port", "0"], async ({ next }) => {
    const [{ url }, browser] = [address.parse(await next()), await launchBrowser()];
    try {
      const page = await browser.newPage({ viewport: VIEWPORT });
      await page.addInitScript(OBSERVER);
      const opened = Date.now();
      await page.goto(url);
      await page.getByRole("link", { name: "Field", exact: true }).click();
      report(OPENING, (await shownAt(page, "drawn")) - opened, "ms");
      await sleep(SETTLE_MS);
      report("A saved note, until the page counts it", middle(await saves(bench, page)), "ms");
      report("A dispatch's write, until it is in its lane", middle(await dispatched(bench, page)), "ms");
    } finally {
      await browser.close();
    }
  });
};

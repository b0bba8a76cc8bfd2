import type { Page } from "playwright-core";
import * as z from "zod";
import { launchBrowser } from "../../browser.ts";
import { whileRunning } from "../serve.ts";
import { type Clone, GUIDE, question } from "./clone.ts";
import type { Keep } from "./waits.ts";

const address = z.object({ url: z.string() });
const LIMIT_MS = 300_000;
const CHART = "figure.trend[aria-busy=false]";

/** The time from `start` until the page has such an element, and that element's HTML. */
async function shown(page: Page, selector: string, start: number): Promise<{ ms: number; stdout: string }> {
  // A locator looks only twice a second once it has waited a while.
  const script = `document.querySelector(${JSON.stringify(selector)})?.outerHTML`;
  const html = await page.waitForFunction(script, undefined, { polling: 20, timeout: LIMIT_MS });
  return { ms: performance.now() - start, stdout: String(await html.jsonValue()) };
}

/** Starts `ui` with a browser that is already open. `work` is told when the command was typed. */
async function opened(clone: Clone, work: (page: Page, typed: number) => Promise<void>): Promise<void> {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, bypassCSP: true });
    const typed = performance.now();
    await whileRunning(clone.root, ["ui", "--port", "0"], clone.env, async (next) => {
      await page.goto(address.parse(await next()).url);
      await work(page, typed);
    });
  } finally {
    await browser.close();
  }
}

/** The chart of findings through the history, which is worked out once in a clone. */
export const chart = (clone: Clone, keep: Keep): Promise<void> =>
  opened(clone, async (page, typed) => keep("Page: first chart", await shown(page, CHART, typed), /^(?!.*"warning")/s));

export async function page(clone: Clone, keep: Keep): Promise<void> {
  clone.breakLinks();
  clone.editCode();
  clone.commit();
  await clone.embed();
  await opened(clone, async (page, typed) => {
    const after = async (act: () => Promise<unknown>, selector: string): ReturnType<typeof shown> => {
      const start = performance.now();
      await act();
      return shown(page, selector, start);
    };
    keep("Page: open", await shown(page, "main.findings:has(.open-finding)", typed), "open-finding");
    await shown(page, CHART, typed);
    keep("Page: Field view", await after(() => page.evaluate(`location.hash = "#/field"`), "main.field .node"), "node");
    const box = page.locator("input[type=search]");
    await box.fill(question());
    keep("Page: search", await after(() => box.press("Enter"), "nav.rows[aria-busy=false]"), "lighthouse/guide");
    // This comes last, since it starts a new search for findings.
    await page.evaluate(`location.hash = "#/findings?file=${GUIDE}&line=5"`);
    await shown(page, `section[aria-label="${GUIDE}"] .current .verbs`, typed);
    keep("Page: settle", await after(() => page.keyboard.press("y"), ".outcome:has(.good)"), GUIDE);
  });
}

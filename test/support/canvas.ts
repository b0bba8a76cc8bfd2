import { once } from "node:events";
import type { BrowserContextOptions, Page } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import { CHROMIUM, launchBrowser } from "../../scripts/browser.ts";
import { relation, type Sandbox, workspace } from "./sandbox.ts";

export const withoutBrowser = !CHROMIUM && !process.env.FIELDWORK_REQUIRE_TOOLS;
if (withoutBrowser) console.warn("Skipping the canvas's browser tests: there is no chromium on the PATH.");

export const [FRIDAY, TRAIN] = ["Never deploy on Fridays.", "The train leaves every Friday."];
export const TENSION = relation("ops/deploying", "ops/train", "tension", { quotes: [FRIDAY, TRAIN], score: 0.9 });
export const QUESTION = {
  key: "why-fridays",
  body: { text: "Why not on Fridays?" },
  placements: [
    { scope_id: "ops", type: "instance" },
    { scope_id: "core/question", type: "instance" },
    { scope_id: "ops/deploying", type: "relates", kind: "question", why: "It gives no reason." },
  ],
};

export const handbook = (files = {}): Sandbox =>
  workspace({
    "fields/ops/deploying.md": `# Deploying\n\nWe ship daily. ${FRIDAY} See [[backups]].\n`,
    "fields/ops/train.md": `# Release train\n\n${TRAIN}\n`,
    "fields/ops/backups.md": "---\ninstance: [tags/urgent]\nowner: platform\n---\n# Backups\n\nThey run hourly.\n",
    "fields/hr/leave.md": "---\ninstance: [tags/urgent]\n---\n# Leave\n\nAsk a week ahead.\n",
    "fields/tags/urgent.md": "# Urgent\n",
    ...files,
  });

export const eventually = <T>(check: () => T | Promise<T>): Promise<T> =>
  vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** Starts `fieldwork ui`. `ask` calls it as its page would. */
export async function serve(repo: Sandbox) {
  const { child, ended } = repo.start("--json", "ui", "--port", "0");
  const line = await Promise.race([once(child.stdout, "data"), ended.then(({ stderr }) => [stderr])]);
  const { url, port, token } = JSON.parse(String(line[0]));
  const origin = `http://127.0.0.1:${port}`;
  const ask = async (path: string, body?: object) => {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetch(`${origin}/api/${path}`, { ...init, headers: { Authorization: `Bearer ${token}` } })).json();
  };
  const stop = () => child.kill("SIGINT") && ended;
  onTestFinished(async () => void (await stop()), 30_000);
  return { url, port, token, origin, ask, stop };
}

/** A page in a browser of its own. The test fails if it throws, breaks its content policy, or asks for anything outside `home`. */
export async function newPage(home: string, options: BrowserContextOptions = {}): Promise<Page> {
  const browser = await launchBrowser();
  const context = await browser.newContext({ viewport: { width: 1280, height: 760 }, ...options });
  const faults: string[] = [];
  context.setDefaultTimeout(60_000);
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on("request", (request) => request.url().startsWith(home) || faults.push(request.url()));
  context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

export async function open(repo: Sandbox, route = "field", options?: BrowserContextOptions) {
  const server = await serve(repo);
  const page = await newPage(server.origin, options);
  await page.goto(server.url);
  await page.getByRole("navigation", { name: "Views" }).waitFor();
  await page.goto(`${server.origin}/#/${route}`);
  return { ...server, page };
}

/** Waits until the graph has drawn so many chunks. */
export const drawn = (page: Page, count: number) => page.locator(`.graph[data-drawn="${count}"]`).waitFor();

export const labelled = (page: Page, name: string) => page.locator(`[aria-label="${name}"]`);

/** A note of real length, with `middle` about three screens down. */
export function longNote(title: string, middle: string): string {
  const section = (n: number) =>
    `## Part ${n}\n\nThe team wrote part ${n} of "${title}" after talking it over, and reads it again\nwhenever somebody new joins. It says what happens, who is told, and where it is written down.\n\n- Ask the owner of part ${n} first.\n- Write down what was agreed in part ${n}.\n`;
  const sections = (from: number, count: number) => Array.from({ length: count }, (_, n) => section(from + n));
  return [`# ${title}\n`, ...sections(1, 18), `${middle}\n`, ...sections(19, 6)].join("\n");
}

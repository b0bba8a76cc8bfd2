import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const onPath = (name: string): string[] =>
  (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));

/** The system's browser: `CHROMIUM`, or else the first on the PATH. Playwright downloads none. */
export const CHROMIUM =
  process.env.CHROMIUM ?? ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);

export function launchBrowser(): Promise<Browser> {
  if (!CHROMIUM) throw new Error("There is no Chromium on the PATH. Install it, or name it in CHROMIUM.");
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-quic"] });
}

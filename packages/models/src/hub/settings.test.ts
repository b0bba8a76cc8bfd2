import { expect, test } from "vitest";
import { hubSettings } from "./settings.ts";

test.each([
  [{}, "/home/a/.cache/huggingface/hub"],
  [{ XDG_CACHE_HOME: "/x", HF_HOME: "" }, "/x/huggingface/hub"],
  [{ XDG_CACHE_HOME: "/x", HF_HOME: "~/hf" }, "/home/a/hf/hub"],
  [{ HF_HOME: "/h", HF_HUB_CACHE: "$DISK/c", DISK: "/d" }, "/d/c"],
])("%o keeps weights in %s", (env, folder) => {
  expect(hubSettings({ HOME: "/home/a", ...env }).cacheFolder).toBe(folder);
});

test("only a true value means offline", () => {
  const values = ["1", "ON", "yes", "True", "0", "false", ""];
  expect(values.filter((HF_HUB_OFFLINE) => hubSettings({ HF_HUB_OFFLINE }).offline)).toEqual(values.slice(0, 4));
  expect(hubSettings({ TRANSFORMERS_OFFLINE: "1" }).offline).toBe(true);
});

test("a timeout that is not a positive number is ignored", () => {
  const timeouts = ["30", "soon", "-1"].map((value) => hubSettings({ HF_HUB_DOWNLOAD_TIMEOUT: value }).timeoutMs);
  expect(timeouts).toEqual([30_000, 5000, 5000]);
});

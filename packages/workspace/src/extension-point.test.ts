import { expect, test } from "vitest";
import { ExtensionPoint } from "./extension-point.ts";

type Guard = { ask?(): Promise<string> };

test("a point that was never wired refuses", async () => {
  await expect(new ExtensionPoint<Guard>("guards").collect((guard) => guard.ask?.())).rejects.toThrow("not wired");
});

test("extensions answer in order, and none is asked after one refuses", async () => {
  const asked: string[] = [];
  const guard = (name: string) => async (): Promise<Guard> => ({
    async ask() {
      asked.push(name);
      if (name === "no") throw new Error("refused");
      return name;
    },
  });
  const point = new ExtensionPoint<Guard>("guards");
  point.provide([guard("a"), async () => ({}), guard("b")]);
  expect(await point.collect((each) => each.ask?.())).toEqual(["a", "b"]);
  point.provide([guard("no"), guard("c")]);
  await expect(point.collect((each) => each.ask?.())).rejects.toThrow("refused");
  expect(asked).toEqual(["a", "b", "no"]);
});

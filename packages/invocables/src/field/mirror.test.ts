import { expect, test } from "vitest";
import { chunk } from "../testing/fields.ts";
import { Mirror } from "./mirror.ts";

test.each([0, 1, 7, 25])(
  "a field is read whole in pages, though %i chunks go from the first meanwhile",
  async (gone) => {
    const all = Array.from({ length: 45 }, (_, n) => chunk(`n${n}`, "A note."));
    const pages: number[] = [];
    const scope = async (_: string[], { offset = 0, limit = Infinity } = {}) => {
      const items = all.slice(pages.length === 0 ? 0 : gone).slice(offset, offset + limit);
      const chunks = { total: 0, in_scope: 0, instance: 0, relates: 0, items };
      return { scope: [], head: `head ${pages.push(items.length)}`, connected: [], chunks };
    };
    const mirror = new Mirror({ scope }, "field", 10);
    expect(await mirror.load()).toBe("head 1");
    expect(mirror.chunks).toEqual(expect.arrayContaining(all.slice(gone)));
    expect(Math.max(...pages)).toBe(10);
  },
);

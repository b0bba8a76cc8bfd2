import type { Chunk } from "@fieldwork/client";
import { expect, it } from "vitest";
import { excerptsOf, GAP } from "./excerpts.ts";

const note = (name: string, text: string): Chunk => ({ id: name, name, spec: {}, body: { text }, placements: [] });
const FILLER = "Nothing much happens here.\n\n".repeat(200);

it("shows the passage that bears on the query, and marks what is left out", () => {
  const [excerpt, ...rest] = excerptsOf([note("long", `${FILLER}The limit is 5.\n\n${FILLER}`)], ["limit"], 1500);
  expect([excerpt?.whole, excerpt?.text.split(GAP), rest]).toEqual([
    false,
    ["\n", expect.stringContaining("The limit is 5."), "\n"],
    [],
  ]);
});

it("puts the note that the query names before those that mention it", () => {
  const notes = [note("client", "A client is a router. Its timeout is 5."), note("router", "Its timeout is 9.")];
  expect(excerptsOf(notes, ["the router's timeout"], 1000)).toMatchObject([
    { chunk: { id: "router" }, whole: true },
    { chunk: { id: "client" }, whole: true },
  ]);
});

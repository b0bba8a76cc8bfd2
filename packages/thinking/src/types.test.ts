import { BUILTINS, Field, NO_RECORDS, Overlay } from "@fieldwork/core";
import { expect, test } from "vitest";
import { thoughtTypes, typeNamed } from "./types.ts";

const types = thoughtTypes(new Field(new Overlay(NO_RECORDS, BUILTINS)));

test("a built-in type of thought is found by its name or its id, and has no file", () => {
  const relay = typeNamed(types, "relay");
  expect(relay).toMatchObject({ text: expect.stringMatching(/\w/), file: undefined });
  expect(typeNamed(types, relay.id)).toBe(relay);
});

test("an unknown type is refused, with the choices", () => {
  expect(() => typeNamed(types, "musing")).toThrow(
    expect.objectContaining({ code: "NOT_FOUND", context: { hint: expect.stringContaining("relay") } }),
  );
});

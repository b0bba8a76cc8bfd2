import { expect, it } from "vitest";
import { RedisAddress } from "./redis.ts";

it("keeps the password out of the address that it shows, and out of errors", () => {
  const address = new RedisAddress("rediss://me:hunter%402000@queue.invalid:6380/2");
  expect(address.shown).toBe("rediss://queue.invalid:6380/2");
  expect(address.explain(new Error("unknown command AUTH hunter@2000"))).not.toContain("hunter");
});

it.each(["http://queue.invalid", "redis://me:12/34@queue.invalid", "redis://me:12#34@queue.invalid"])(
  "refuses %s without repeating it",
  (typed) => expect(() => new RedisAddress(typed)).toThrow(/^The queue's address is not a redis:\S+ or \S+ URL.$/),
);

import { expect, it } from "vitest";
import { across, bridgesIn } from "./bridges.ts";
import { forbidsAnother, limitBreach } from "./limit-breach.ts";

it.for([
  ["A restore must finish within 4 hours.", "The restore in April took 300 minutes."],
  ["We never lose more than an hour of orders.", "We lose 3 hours of orders in a crash."],
  ["Tokens are erased after 30 days.", "Tokens are kept for a year."],
  ["Never deploy the shop on Fridays.", "We deployed the shop on Friday."],
  ["Every hotfix must have a review.", "The hotfix went out without a review."],
])("%s is broken by: %s", ([limit = "", other = ""]) => {
  expect(limitBreach(limit, other)).toBeDefined();
});

it.for([
  ["A restore must finish within 4 hours.", "The restore in April took 90 minutes."],
  ["A restore must finish within 4 hours.", "The audit in April took 9 hours."],
  ["A restore must finish within 4 hours.", "The restore moved 9 GB."],
  ["Never deploy the shop on Fridays.", "We deployed the shop on Monday."],
  ["Never deploy the shop on Fridays.", "We did not deploy the shop on Friday."],
  ["We use the web not for its ease.", "People use the web for its ease."],
  ["Never deploy the shop on Fridays, except for hotfixes.", "We deployed the shop on Friday."],
])("%s is not broken by: %s", ([limit = "", other = ""]) => {
  expect(limitBreach(limit, other)).toBeUndefined();
});

it("carries what is done to a thing over to what it holds, but no denial", () => {
  const bridges = bridgesIn("Debug logs contain ids and home addresses.");
  const over = (text: string) => bridges.map((bridge) => across(bridge, text));
  expect(over("We email the debug logs.")).toEqual(["We email ids.", "We email home addresses."]);
  expect(over("We never email the debug logs.")).toEqual([undefined, undefined]);
  expect(bridgesIn("Debug logs contain no home addresses.")).toEqual([]);
});

it.for([
  ["We send metrics to an outside vendor.", true],
  ["We send delivery addresses to an outside vendor.", false],
  ["A partner firm gets each address.", false],
] as const)("tells whether a prohibition is about something else than: %s", ([practice, isAnother]) => {
  expect(forbidsAnother("We promise never to send delivery addresses to an outside vendor.", practice)).toBe(isAnother);
});

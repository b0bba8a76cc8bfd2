import { mkdirSync } from "node:fs";
import { expect, it } from "vitest";
import { tripped } from "./support/trips.ts";

it("a workspace that moves keeps its trips and their stop-lines, and a new neighbour gets none", () => {
  const { repo, trip } = tripped();
  mkdirSync(repo.path("kb"));
  repo.git("mv", "fieldwork.yaml", "fields", "scripts", "kb");
  expect(repo.at("kb").json("trips").confidence).toBe(0.7);
  repo.commit().git("mv", "kb", "team");
  const moved = repo.commit().commit({ "other/fieldwork.yaml": "format: 1\n" }).at("team");
  expect(repo.at("other").json("trips").trips).toEqual([]);
  expect(moved.exits(3, "run", "loop", "--field", "ops").error.message).toContain(trip.id);
  expect(repo.clone().at("team").json("trips").confidence).toBe(0.7);
  expect(moved.invocable("loop", "").json("trips", "discharge", trip.id, "--rerun").confidence).toBe(1);
  expect(moved.json("check")).toMatchObject({ problems: [], trips: [] });
});

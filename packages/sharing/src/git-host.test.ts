import { expect, it } from "vitest";
import { compareUrl, hostedAt } from "./git-host.ts";

it.each([
  ["git@github.com:team/notes.git", "github", "https://github.com/team/notes"],
  ["ssh://git@ssh.github.com:443/team/notes", "github", "https://github.com/team/notes"],
  ["https://me:secret@gitlab.example.com/a/b/notes.git/", "gitlab", "https://gitlab.example.com/a/b/notes"],
  ["http://git.example.com:3000/team/notes", "unknown", "http://git.example.com:3000/team/notes"],
])("finds the web address of %s", (address, kind, web) => {
  expect(hostedAt(address)).toMatchObject({ kind, web });
});

it.each(["/srv/team/notes.git", "../notes", "C:\\team\\notes", "file:///team/notes"])("finds no host in %s", (path) => {
  expect(hostedAt(path)).toBeUndefined();
});

it("escapes branch names in the page that opens a request", () => {
  const hosted = hostedAt("git@github.com:team/notes");
  expect(hosted && compareUrl(hosted, "v#1", "fieldwork/run/r")).toBe(
    "https://github.com/team/notes/compare/v%231...fieldwork/run/r?expand=1",
  );
});

import { expect, test, vi } from "vitest";
import { realPathOf } from "./paths.ts";

/** A disk that ignores case, on which `Link` leads to `fields/legal`. */
vi.mock("node:fs", () => {
  const folders = { "/": ["Repo"], "/repo": ["fields", "Link"], "/repo/fields": ["legal"], "/repo/fields/legal": [] };
  return {
    readdirSync: (path) => folders[path.toLowerCase()],
    readlinkSync: () => "FIELDS/legal",
    lstatSync(path) {
      const isLink = path.toLowerCase() === "/repo/link";
      if (!isLink && !folders[path.toLowerCase()]) throw new Error("ENOENT");
      return { isSymbolicLink: () => isLink };
    },
  };
});

test.each([
  ["/REPO/Fields/LEGAL/New.md", "/Repo/fields/legal/New.md"],
  ["/repo/link/a.md", "/Repo/fields/legal/a.md"],
  ["/repo/link/../a.md", "/Repo/fields/a.md"],
])("a write of %s lands at %s", (path, landed) => expect(realPathOf(path)).toBe(landed));

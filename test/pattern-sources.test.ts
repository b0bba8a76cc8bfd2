import { expect, it } from "vitest";
import { serveOverHttps } from "./support/git-host.ts";
import { served, skill } from "./support/patterns.ts";
import { repository, workspace } from "./support/sandbox.ts";

const library = () =>
  repository().commit({
    ...skill("tidy", "Tidy a folder."),
    ".gitattributes": "*.ttf filter=lfs\n",
    "patterns/tidy/run.sh": "#!/bin/sh\ntrue\n",
    "patterns/tidy/font.ttf": `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`,
  });

it("imports over https with a login, which it never shows or commits", async () => {
  const { host, certificate } = await serveOverHttps(library(), "ann:hunter2");
  const repo = workspace();
  const failure = async (login: string) =>
    (await served(repo, 1, "pattern", "import", `https://${login}${host}/a.git`)).error;
  expect((await failure("ann:hunter2@")).message).toMatch(/certificate/i);
  repo.env.GIT_SSL_CAINFO = certificate;
  expect((await failure("")).hint).toContain("credential helper");
  expect(JSON.stringify(await failure("ann:hunter3@"))).not.toContain("hunter");
  const result = await served(repo, 0, "pattern", "import", `https://ann:hunter2@${host}/a.git`);
  expect(result.imported).toBe(1);
  expect(JSON.stringify(result) + repo.git("log", "-p")).not.toContain("hunter");
});

it("imports from an ssh alias, with the bytes that were committed, and names what LFS holds back", () => {
  const repo = workspace();
  repo.git("config", "--global", "core.autocrlf", "true");
  repo.git("config", "--global", "filter.lfs.process", "not-installed");
  repo.git("config", "--global", "filter.lfs.required", "true");
  // It stands in for ssh, whose last argument is the command to run on the host.
  const ssh = `echo "Warning: Permanently added a host." >&2; for last; do :; done; eval "$last"`;
  Object.assign(repo.env, { GIT_SSH_COMMAND: `sh -c '${ssh}' ssh`, GIT_SSH_VARIANT: "simple" });
  expect(repo.json("pattern", "import", `work-host:${library().dir}`)).toMatchObject({
    imported: 1,
    skipped: expect.arrayContaining([{ file: "patterns/tidy/font.ttf", reason: expect.stringContaining("LFS") }]),
  });
  expect(repo.read("patterns/tidy/run.sh")).toBe("#!/bin/sh\ntrue\n");
  expect(repo.exits(1, "pattern", "import", `work-host:${repo.path("none")}`).error.message).toContain(
    "does not appear",
  );
});

import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox, scratch } from "./support/sandbox.ts";

const BASH_COMPLETION = "/usr/share/bash-completion/bash_completion";

/** What each shell is started with, and the line that its user is told to add. */
const SHELLS = {
  zsh: ["zsh -f", "bindkey -e; autoload -U compinit; compinit -D -u; source <(fieldwork completion zsh)"],
  bash: ["bash --norc", `source ${BASH_COMPLETION}; source <(fieldwork completion bash)`],
  fish: ["fish --no-config", "fieldwork completion fish | source"],
};

/** Tab turns each of these into its value. */
const TYPED = {
  "sett\\t": "settle",
  "policy prop\\t": "policy propose",
  "drift --fo\\t": "drift --format",
  "drift --format sa\\t": "drift --format sarif",
  "setup cl\\t": "setup claude",
  "drift READ\\t": "drift README.md",
};

test.for(Object.keys(SHELLS))("Tab completes commands, options, choices and files in %s", (shell, context) => {
  const box = new Sandbox(scratch(), { HOME: scratch(), TERM: "xterm" }).installed().write({ "README.md": "" });
  const isThere = box.exec("sh", ["-c", `command -v zsh && command -v ${shell}`]).status === 0;
  context.skip(
    !(isThere && (shell !== "bash" || existsSync(BASH_COMPLETION))) && !process.env.FIELDWORK_REQUIRE_TOOLS,
    `zsh, ${shell} or its completion is not installed`,
  );
  const [start, setup] = SHELLS[shell];
  // Control-A goes to the start of the completed line, which is then echoed and not run. zsh supplies the terminal.
  const lines = Object.keys(TYPED).map((keys) => `fieldwork ${keys} >> typed\\C-aecho `);
  const session = [setup, ...lines, "exit"].map((line) => `zpty -w shell $'${line}'`);
  box.exec("zsh", ["-fc", ["zmodload zsh/zpty", `zpty shell ${start}`, ...session, "zpty -r shell"].join("\n")]);
  expect(box.read("typed").trimEnd().split("\n")).toEqual(Object.values(TYPED).map((line) => `fieldwork ${line}`));
});

test("an unknown shell and --json are refused", () => {
  const box = new Sandbox(scratch());
  expect(box.exits(2, "completion", "csh").error.message).toContain("zsh, bash, fish");
  expect(box.exits(2, "completion", "zsh").error.hint).toContain("--json");
});

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { glob } from "zx";
import { output } from "../../project.ts";
import type { Note } from "../corpus/notes.ts";
import { bytesUnder } from "../disk.ts";
import { launch } from "../launch.ts";
import { LIMIT_MS, timeTool } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { installed } from "./install.ts";

const task = z.object({ title: z.string() });
const listed = z.object({ tasks: z.array(task) });
const found = z.object({ results: z.array(z.object({ data: task })) });

const numberOf = ({ name }: Note): number => Number(name.slice(1)) + 1;

const taskFile = (note: Note): string => `---
id: TASK-${numberOf(note)}
title: ${note.name} ${note.title}
status: To Do
assignee: []
created_date: '2025-01-01 00:00'
labels:
  - ${note.area}
  - ${note.kind}
dependencies: []
ordinal: ${1000 * numberOf(note)}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
${note.text}
<!-- SECTION:DESCRIPTION:END -->
`;

/** A note is a task with two labels. Its native binary is run without the Node wrapper, and looks at no other branch. */
export const backlog: Section = async (bench) => {
  const { corpus, cache, scratch, report } = bench;
  const modules = installed(cache, "backlog.md");
  const [binary = "backlog"] = glob.globbySync("backlog.md-*/backlog*", { cwd: modules, absolute: true });
  const cwd = join(scratch, "backlog");
  mkdirSync(cwd);
  output(cwd, "git", "init", "-q");
  output(cwd, binary, "init", "bench", "--defaults", "--integration-mode", "none");
  for (const key of ["remoteOperations", "checkActiveBranches"]) output(cwd, binary, "config", "set", key, "false");
  for (const note of corpus.notes())
    writeFileSync(join(cwd, `backlog/tasks/task-${numberOf(note)} - ${note.name}.md`), taskFile(note));
  const peak = await timeTool(bench, {
    name: "backlog.md",
    cwd,
    intersection: ({ area, kind }) => [
      [binary, "task", "list", "-l", `${area},${kind}`, "--json"],
      (stdout) => listed.parse(JSON.parse(stdout)).tasks.map(({ title }) => title),
    ],
    search: (word) => [
      [binary, "search", word, "--limit", "100", "--json"],
      (stdout) => found.parse(JSON.parse(stdout)).results.map(({ data }) => data.title),
    ],
    show: (note) => [binary, "task", "view", `${numberOf(note)}`, "--json"],
    write: ({ name, text, area, kind }) =>
      launch(cwd, [binary, "task", "create", name, "-d", text, "-l", `${area},${kind}`], { limitMs: LIMIT_MS }),
  });
  report(ROW.memory, peak, "MB");
  report(ROW.disk, bytesUnder(join(cwd, "backlog")) / 1e6, "MB");
};

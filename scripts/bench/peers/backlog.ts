import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { glob } from "zx";
import { output } from "../../project.ts";
import { type Contestant, timeCommands } from "../contestant.ts";
import type { Note } from "../corpus/notes.ts";
import { launch } from "../launch.ts";
import { installed } from "./install.ts";

const found = z.object({ results: z.array(z.object({ data: z.object({ title: z.string() }) })) });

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
export const backlog: Contestant = async (bench) => {
  const { corpus, cache, cwd } = bench;
  const modules = installed(cache, "backlog.md");
  const [binary = "backlog"] = glob.globbySync("backlog.md-*/backlog*", { cwd: modules, absolute: true });
  output(cwd, "git", "init", "-q");
  output(cwd, binary, "init", "bench", "--defaults", "--integration-mode", "none");
  for (const key of ["remoteOperations", "checkActiveBranches"]) output(cwd, binary, "config", "set", key, "false");
  for (const note of corpus.notes())
    writeFileSync(join(cwd, `backlog/tasks/task-${numberOf(note)} - ${note.name}.md`), taskFile(note));
  return timeCommands(bench, {
    name: "backlog.md",
    search: (word) => [binary, "search", word, "--limit", "100", "--json"],
    namesIn: (stdout) => found.parse(JSON.parse(stdout)).results.map(({ data }) => data.title),
    write: ({ name, text, area, kind }) =>
      launch(cwd, [binary, "task", "create", name, "-d", text, "-l", `${area},${kind}`]),
  });
};

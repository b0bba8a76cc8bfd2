// Runs the triad on this repository's example field, in a scratch copy, and prints the review.
import { $, fs, path } from "zx";
import { BIN, PROJECT, scratchRepository } from "./project.ts";

const cwd = await scratchRepository();
const shell = $({ cwd, stdio: "inherit", nothrow: true });

async function fieldwork(...args: string[]): Promise<boolean> {
  console.log(`\n$ fieldwork ${args.join(" ")}`);
  return (await shell`${process.execPath} ${BIN} ${args}`).ok;
}

try {
  for (const name of ["fieldwork.yaml", "fields"]) fs.copySync(path.join(PROJECT, name), path.join(cwd, name));
  await shell`git add . && git commit -qm "Add the example field"`;
  const worked = (await fieldwork("run", "triad", "--field", "handbook")) && (await fieldwork("review"));
  if (worked)
    console.log(
      "\nThat was a scratch copy, which is now gone. The README shows how to do the same with your own notes.",
    );
  process.exitCode = worked ? 0 : 1;
} finally {
  fs.removeSync(cwd);
}

import { once } from "node:events";
import { Canvas } from "@fieldwork/canvas/canvas";
import { FindingList } from "@fieldwork/canvas/finding-list";
import { RunSpawner } from "@fieldwork/canvas/run-spawner";
import { Trend } from "@fieldwork/canvas/trend";
import { installed } from "../../installation.ts";
import { count, operation, type Person } from "../../operation.ts";
import { bold, dim, lines } from "../../render/index.ts";

export default operation({
  details:
    "The page follows changes as they happen, and loads nothing from the network. In a file with uncommitted edits, a decision is saved but not committed. Undo reaches back to the last reload. Once open, the page's address holds no token: a teammate who runs `fieldwork ui` on the same port and commits can open your link. The Health view checks waiting policies with --model, which may cost calls.",
  input: { port: count("--port <n>", "the port on 127.0.0.1; 0 takes any that is free (default: 4747 if it is free)") },
  run: ({ port }, person: Person) =>
    person.interruptibly(async (signal) => {
      const [{ cwd, model }, { engine }] = [person, installed()];
      const canvas = await Canvas.open(cwd, model, engine);
      const spawner = new RunSpawner(canvas, model, engine);
      const findings = new FindingList(canvas.repository, engine);
      const trend = new Trend(canvas, findings);
      try {
        const { address, close } = await person.serveHttp(
          { cwd: canvas.repository.root, model, canvas, spawner, findings, trend },
          port,
        );
        const caution = "That address holds its key, so keep it to yourself. Ctrl-C stops it.";
        if (person.json) person.printJson(address);
        else person.print(lines(`The page is at ${bold(address.url)}`, dim(caution)));
        canvas.warm();
        if (!signal.aborted) await once(signal, "abort");
        await close();
      } finally {
        findings.close();
        await spawner.close();
        await canvas.close();
      }
      return { stopped: true };
    }),
  text: () => "",
});

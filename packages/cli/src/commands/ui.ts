import { once } from "node:events";
import { Canvas } from "@fieldwork/operations/canvas/canvas";
import { type Context, type Outcome, print, printJson } from "../outcome.ts";
import { bold, dim, lines } from "../render/terminal.ts";
import { interruptibly } from "../running.ts";
import { Launcher } from "../ui/launcher.ts";
import { listen } from "../ui/server.ts";

export function run({ cwd, json }: Context, { port, model }: { port?: number; model?: string }): Promise<Outcome> {
  return interruptibly(async (signal) => {
    const canvas = await Canvas.open(cwd);
    const launcher = new Launcher(canvas, model);
    try {
      const { address, close } = await listen({ canvas, launcher, model }, port);
      if (json) printJson(address);
      else
        print(
          process.stdout,
          lines(
            `The canvas is at ${bold(address.url)}`,
            dim("That address holds its key, so keep it to yourself. Ctrl-C stops it."),
          ),
        );
      canvas.warm();
      if (!signal.aborted) await once(signal, "abort");
      await close();
    } finally {
      await launcher.close();
      await canvas.close();
    }
    return { json: { stopped: true }, text: () => "" };
  });
}

// A service that appends a line to the file in its arguments for each note that it is told of, with the time.
import { appendFileSync } from "node:fs";
import { invocable } from "@fieldwork/client";

await invocable(async (client) => {
  for (let { head } = await client.scope([client.dispatchId]); ; ) {
    const news = await client.wait(head, ["notes"]);
    for (const id of news.changed) appendFileSync(process.argv[2] ?? "", `${id} ${Date.now()}\n`);
    head = news.head;
  }
});

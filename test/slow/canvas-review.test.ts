import { describe, expect, it } from "vitest";
import { eventually, handbook, labelled, open, TENSION, withoutBrowser } from "../support/canvas.ts";
import { connect } from "../support/mcp.ts";
import { note } from "../support/sandbox.ts";

describe.skipIf(withoutBrowser)("a review in the canvas", () => {
  it("keeps what was dropped while the reviewer looks elsewhere, and later shows what became of each finding", async () => {
    const repo = handbook().withProposer();
    const run = repo.propose("ops", TENSION, note("Wanted.", "ops"));
    const { page, origin } = await open(repo, "review");
    await page.getByText("Accept 2 of 2").waitFor();
    await page.keyboard.press("n");
    await page.getByText("Accept 1 of 2").waitFor();
    await labelled(page, "Finding 1").getByRole("link", { name: "Release train" }).click();
    await labelled(page, "Note").waitFor();
    await page.keyboard.press("2");
    await page.getByText("Accept 1 of 2").waitFor();
    await eventually(() => expect(page.url()).toContain("drop="));
    await page.keyboard.press("a");
    await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 1 change").waitFor();

    await page.goto(`${origin}/#/review?run=${run}`);
    await page.reload();
    await labelled(page, "Finding 2").waitFor();
    expect(await page.locator(".verdict").allInnerTexts()).toEqual(["left out by the reviewer", "accepted"]);
    expect(repo.run("review", run, "--html").stdout).toContain("left out by the reviewer");
  });

  it("does not count as kept what accepting would leave out", async () => {
    const repo = handbook().withProposer();
    const run = repo.propose("ops", TENSION, note("Wanted.", "ops"));
    repo.json("reject", repo.json("review", run).findings[0].dispatch);
    const { page } = await open(repo, "review");
    await labelled(page, "Finding 1").waitFor();
    expect(await page.locator(".verdict").allInnerTexts()).toEqual(Array(2).fill("left out: it was rejected earlier"));
    expect(await page.getByRole("button", { name: /^Accept/ }).count()).toBe(0);
  });

  it("rejects nothing that it has not shown", async () => {
    const repo = handbook();
    const agent = await connect(repo);
    const { page, ask } = await open(repo);
    const remember = async (text: string, count: number) => {
      await agent.call("add", { field: "ops", text });
      await eventually(() => expect(repo.json("runs").runs[0].commits).toBe(count));
    };
    await remember("Seen.", 1);
    await page.goto(`${new URL(page.url()).origin}/#/review?run=${(await ask("runs"))[0].id}`);
    await page.getByRole("button", { name: "Reject" }).click();
    await remember("Unseen.", 2);
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").getByText("has changed since it was shown").waitFor({ timeout: 20_000 });
    await agent.close();
    expect(repo.json("runs").runs[0].status).toBe("open");
  });

  it("offers what an agent wrote while its earlier notes were being accepted", async () => {
    const repo = handbook();
    const agent = await connect(repo);
    const { run } = await agent.call("add", { field: "ops", text: "The first." });
    const hook = ".git/hooks/reference-transaction";
    repo.write({
      [hook]: '#!/bin/sh\n[ -z "$GATE" ] || { touch "$GATE.met"; until [ -e "$GATE" ]; do sleep 0.05; done; }\n',
    });
    repo.exec("chmod", ["+x", hook]);
    const held = repo.at(".");
    held.env.GATE = repo.path(".git/gate");
    const { ended } = held.start("accept", run);
    await eventually(() => expect(repo.exists(".git/gate.met")).toBe(true));
    const later = await agent.call("add", { field: "ops", text: "The second." });
    repo.write({ ".git/gate": "" });
    await ended;
    await agent.close();

    const { page } = await open(repo, "review");
    await labelled(page, "Finding 2").waitFor();
    expect(await page.getByRole("button", { name: /^(Accept|Reject)/ }).allInnerTexts()).toEqual(["Accept 1 of 1"]);
    await page.keyboard.press("a");
    await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
    await page.getByText(/Accepted \d change/).waitFor();
    expect(repo.ids("ops")).toContain(later.id);
  });
});

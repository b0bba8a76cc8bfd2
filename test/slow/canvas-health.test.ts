import { describe, expect, it } from "vitest";
import { FRIDAY, handbook, labelled, longNote, open, withoutBrowser } from "../support/canvas.ts";
import { repository } from "../support/sandbox.ts";
import { tripped } from "../support/trips.ts";

describe.skipIf(withoutBrowser)("Health", () => {
  it("names what tripped and what to do, and offers only an approval that would be given", async () => {
    const policy = (rule: string) => `${rule}\n\nThe auditors ask for it.\n`;
    const { repo, trip } = tripped(handbook({ "fields/ops/deploying.md": longNote("Deploying", FRIDAY) }));
    const propose = (rule: string) => repo.json("policy", "propose", rule, "--why", "The auditors ask for it.").run.id;
    const [sound, clashing] = ["Agents sign their notes.", "Audit logs are kept for 400 days."].map(propose);
    repo.commit({ "policies/logs.md": policy("Audit logs are kept for 90 days.") });
    const { page } = await open(repo, "health");

    const policies = labelled(page, "Policies waiting for approval");
    await policies.getByText(`fieldwork policy approve ${sound}`).waitFor();
    const { message } = repo.exits(3, "policy", "approve", clashing).error;
    expect(await policies.innerText()).toContain(message.replace("Nothing was approved: ", ""));
    expect(await policies.innerText()).not.toContain(`approve ${clashing}`);

    const inSight = await page.locator("main").innerText();
    expect(inSight).toContain("loop, working on ops, tripped");
    expect(inSight).toContain(`fieldwork trips discharge ${trip.id} --rerun`);
    expect(inSight).not.toMatch(/incident|summon|dispatch|stop-line|invariant/i);
    await page.getByRole("link", { name: "Full report" }).click();
    await labelled(page, "Full report").getByText("Consumer (what it holds back)").waitFor();
  });

  it("follows `hooks install` with no reload, and says what needs `init`, as Live does", async () => {
    const repo = repository().commit({ "docs/deploying.md": longNote("Deploying", FRIDAY) });
    const { page } = await open(repo, "health");
    await labelled(page, "Policies and patterns").getByText("fieldwork init").waitFor();
    await labelled(page, "Watching").getByText("Nothing right now").waitFor();
    repo.json("hooks", "install");
    await labelled(page, "Watching").getByText("Your commits", { exact: true }).waitFor();

    await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Live" }).click();
    await labelled(page, "Lanes").getByText("fieldwork init").waitFor();
    await page.getByRole("button", { name: "Start", exact: true }).click();
    await page.locator(".heading .status", { hasText: "completed" }).waitFor();
    expect([await labelled(page, "Your thought").count(), await page.getByRole("alert").count()]).toEqual([0, 0]);
    repo.json("init");
    await labelled(page, "Your thought").waitFor();
  });
});

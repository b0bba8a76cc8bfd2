import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { startService } from "../../packages/models/src/testing/service.ts";
import {
  drawn,
  eventually,
  FRIDAY,
  handbook,
  labelled,
  newPage,
  open,
  QUESTION,
  TENSION,
  TRAIN,
  withoutBrowser,
} from "../support/canvas.ts";
import { SCRIBE, skill } from "../support/patterns.ts";
import { note, relation, repository, scratch } from "../support/sandbox.ts";
import { parallelism, tripped } from "../support/trips.ts";

const MARKUP = '<script>window.ran = 1</script> <img src="/seen.png" onerror="window.ran = 1">';

describe.skipIf(withoutBrowser)("the canvas", () => {
  it("narrows, searches, reads, folds and slides through the field, and follows edits", async () => {
    const repo = handbook().withProposer();
    repo.json("accept", repo.propose("ops", TENSION));
    repo.commit({ "fields/ops/shipping.md": "---\ninstance: [core/whole]\n---\n# Shipping\n" });
    for (const member of ["ops/deploying", "ops/train"]) repo.json("place", member, "ops/shipping");
    const { page } = await open(repo);
    await drawn(page, 11);
    const ringed = () => page.locator(".node.tense span").allInnerTexts();
    expect((await ringed()).sort()).toEqual(["Deploying", "Release train"]);
    expect(await labelled(page, "Conflicts").innerText()).toContain("Deploying against Release train");
    await page.keyboard.press("f");
    await drawn(page, 9);
    // The one red ring that is left goes round the whole, which hides the tension.
    expect(await ringed()).toEqual(["Shipping"]);
    await page.locator(".node.tense").click();
    await labelled(page, "Note").getByRole("button", { name: "Unfold" }).click();
    await page.keyboard.press("Escape");
    await drawn(page, 11);

    await labelled(page, "Narrow").getByRole("link", { name: "Urgent" }).click();
    await drawn(page, 2);
    await page.getByRole("treeitem", { name: "hr" }).click();
    await page.getByRole("link", { name: "Add as a filter" }).click();
    await labelled(page, "Remove the filter hr").waitFor();
    await eventually(async () =>
      expect(await page.getByRole("treeitem").locator("span").allInnerTexts()).toEqual(["hr", "Leave"]),
    );
    for (const scope of ["hr", "Urgent"]) await labelled(page, `Remove the filter ${scope}`).click();
    await labelled(page, "Folder").getByRole("link", { name: "All" }).click();
    await drawn(page, 11);

    await page.keyboard.press("/");
    await page.keyboard.type("daily\n");
    await labelled(page, "History").scrollIntoViewIfNeeded();
    await labelled(page, "History").getByText("added this note").waitFor();
    expect(await labelled(page, "Open conflicts").locator("blockquote").allInnerTexts()).toEqual([FRIDAY, TRAIN]);
    await page.locator(".prose").getByRole("link", { name: "backups" }).click();
    await labelled(page, "Note").getByText("They run hourly.").waitFor();
    repo.write({ "fields/ops/backups.md": "# Backups\n\nThey run nightly.\n", "fields/constructor.md": "New.\n" });
    await labelled(page, "Note").getByText("They run nightly.").waitFor();

    await page.getByRole("slider").press("Home");
    await labelled(page, "Note").getByText("They run hourly.").waitFor();
    await page.keyboard.press("Escape");
    await drawn(page, 8);
    expect(await ringed()).toEqual([]);
    await page.getByRole("slider").press("End");
    await drawn(page, 12);

    repo.write(Object.fromEntries(Array.from({ length: 450 }, (_, n) => [`fields/many/${n}.md`, "One of many.\n"])));
    await page.getByRole("button", { name: "450 many" }).waitFor();
    repo.delete("fields/many/7.md");
    await page.getByRole("button", { name: "449 many" }).waitFor();
  });

  it("explains its empty views, keeps a theme, and shares links without the token", async () => {
    const repo = repository().write({ "fieldwork.yaml": "format: 1\n" });
    const options = { colorScheme: "dark" as const, permissions: ["clipboard-read", "clipboard-write"] };
    const { page, origin, url, token, stop } = await open(repo, undefined, options);
    const empties = [
      "Nothing stale found",
      "Nothing to review",
      "No notes yet",
      "Nothing has run yet",
      "Nothing has tripped",
    ];
    for (const [at, text] of empties.entries()) {
      await page.keyboard.press(String(at + 1));
      await page.getByText(text).waitFor();
    }
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await paper();
    await page.keyboard.press("t");
    await page.reload();
    await page.getByRole("button", { name: "Dark" }).waitFor();
    expect(await paper()).not.toBe(dark);

    repo.write({ "fields/ops/Café & co.md": "Coffee is free.\n" });
    await page.keyboard.press("3");
    await labelled(page, "Folders").getByText("Café & co").click();
    await page.getByRole("button", { name: "Copy link" }).click();
    await page.getByText("Copied").waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    expect(link).not.toContain(token);
    const other = await newPage(origin);
    await other.goto(link);
    await other.getByText("This page is locked").waitFor();
    await (await other.context().newPage()).goto(url);
    await labelled(other, "Note").getByText("Coffee is free.").waitFor();
    await stop();
    await page.getByText("The server has stopped").waitFor();
  });

  it("shows another process's run as it writes, and lets the person answer, add, cancel and start", async () => {
    const gate = `${scratch()}/go`;
    const script = `await apply(${JSON.stringify(QUESTION)});
      while (!fs.existsSync(${JSON.stringify(gate)})) await sleep(200);
      await apply(${JSON.stringify(TENSION)});
      await sleep(100_000);`;
    const repo = handbook().invocable("asker", script).invocable("idle", "");
    const { page } = await open(repo, "live");
    const { ended } = repo.start("--json", "run", "asker", "idle", "--field", "ops");
    const lane = labelled(page, "asker");
    await lane.getByText("Why not on Fridays?").waitFor();
    await labelled(page, "idle").getByText("It found nothing to add.").waitFor();
    expect(await lane.locator(".kind").allTextContents()).toEqual(["question"]);
    repo.exec("touch", [gate]);
    await lane.getByRole("link", { name: "Release train" }).waitFor();
    expect(await lane.locator(".kind").allTextContents()).toEqual(["conflict", "question"]);

    await lane.getByRole("button", { name: "Answer" }).click();
    await labelled(page, "Your answer").fill("Nobody is there on Saturdays.");
    await page.getByRole("button", { name: "Save the answer" }).click();
    await lane.getByText("answered").waitFor();
    await labelled(page, "Type of thought").selectOption("void");
    await labelled(page, "Your thought").fill("Nobody asked support.");
    await labelled(page, "Your thought").press("Enter");
    await page.getByText("Committed to your branch.").waitFor();
    expect(repo.json("scope", "ops", "core/void").chunks.items).toMatchObject([
      { body: { text: "Nobody asked support." } },
    ]);

    await page.getByRole("button", { name: "Cancel the run" }).click();
    const { run, dispatches } = JSON.parse((await ended).stdout);
    expect(dispatches[0]).toMatchObject({ reason: "was cancelled", commits: 2 });
    await lane.getByText("It was cancelled.").waitFor();
    await labelled(page, "Start a run").getByLabel("Field").selectOption("ops");
    await page.getByRole("button", { name: "Start", exact: true }).click();
    await labelled(page, "sentinel").getByText("completed").waitFor();
    const tops = await page.locator(".lane").evaluateAll((lanes) => lanes.map((each) => each.offsetTop));
    expect(tops).toEqual(Array(3).fill(tops[0]));
    expect(repo.json("accept", run.id).summary).toBe("1 conflict, 1 question");
  });

  it("starts a think, shows its typed thoughts, and takes the person's while it runs", async () => {
    // The first cycle is answered, and the others wait.
    const { url } = await startService(({ raw }, _, count) =>
      count > 1
        ? new Promise(() => undefined)
        : JSON.stringify({
            type: /The types:\\n- ([\w-]+):/.exec(raw)[1],
            builds_on: [],
            thought: "Fridays are thin.",
          }),
    );
    const repo = handbook();
    Object.assign(repo.env, {
      FIELDWORK_MODEL: "openai:toy",
      OPENAI_BASE_URL: `${url}/v1`,
      HF_HUB_CACHE: scratch(),
      HF_HUB_OFFLINE: "1",
    });
    const { page } = await open(repo, "live");
    await labelled(page, "Program").selectOption("/think");
    await labelled(page, "Question").fill("Why do releases fail?");
    await page.getByRole("button", { name: "Start", exact: true }).click();
    const typeOf = (text: string) => page.locator(".beat", { hasText: text }).locator(".kind").textContent();
    const modelled = await typeOf("Fridays are thin.");
    await labelled(page, "Type of thought").selectOption("rewriting");
    await page.keyboard.press("Escape");
    await page.keyboard.press("i");
    await page.keyboard.type("Do they fail?\n");
    expect(await typeOf("Do they fail?")).toBe("rewriting");
    await page.getByRole("button", { name: "Cancel the run" }).click();
    await page.locator(".heading").getByRole("link", { name: "Review" }).waitFor();
    expect(repo.json("thoughts", "--at", "last").fields[0].thoughts).toMatchObject([
      { type: modelled },
      { type: "rewriting", by: "Tester" },
    ]);
    expect(repo.json("runs").runs[0].dispatches.length).toBeLessThanOrEqual(6);
  });

  it("reviews from the keyboard, accepts what was kept, compares runs and rejects", async () => {
    const repo = handbook().withProposer();
    const rival = repo.propose("ops", TENSION, note("Only the rival says this.", "ops"));
    const parent = { id: "ops/parent", ...note("A parent.", "ops") };
    const run = repo.propose(
      "ops",
      TENSION,
      relation("ops/backups", "ops/train", "binding"),
      parent,
      note("Its child.", "ops/parent"),
    );
    const { page } = await open(repo, "review");
    const passages = labelled(page, "Finding 1").locator("figure");
    await passages.first().waitFor();
    expect(await passages.locator("mark").allInnerTexts()).toEqual([FRIDAY, TRAIN]);
    const [left, right] = await Promise.all([0, 1].map((at) => passages.nth(at).boundingBox()));
    expect([left.y, left.x + left.width < right.x]).toEqual([right.y, true]);

    await labelled(page, "Compare with").selectOption(rival);
    await labelled(page, `Only in ${rival}`).getByText("Only the rival says this.").waitFor();
    expect(await labelled(page, `Only in ${run}`).textContent()).toMatch(/^(?!.*conflict).*A parent.*link/);
    await page.goBack();
    await page.getByRole("button", { name: "Accept 4 of 4" }).waitFor();
    await page.keyboard.press("Escape");
    for (const key of "ynkyn") await page.keyboard.press(key);
    await labelled(page, "Finding 4").getByText("it needs finding 3").waitFor();
    await page.reload();
    await page.getByRole("button", { name: "Accept 2 of 4" }).waitFor();
    await page.keyboard.press("a");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Enter");
    await page.getByText("Accepted 1 conflict, 1 link").waitFor();
    expect([repo.json("tensions").tensions.length, repo.ids("ops").includes("ops/parent")]).toEqual([1, false]);

    await page.getByRole("link", { name: /accepted/ }).waitFor();
    await page.getByRole("link", { name: /open/ }).click();
    await page.getByRole("button", { name: "Reject" }).click();
    await page.keyboard.type("Not wanted\n");
    await eventually(() =>
      expect(repo.json("runs").runs.map(({ status }) => status)).toEqual(["accepted", "rejected"]),
    );
  });

  it("asks whose lines win when an accept conflicts", async () => {
    const repo = handbook().withProposer();
    repo.propose("ops", { id: "ops/train", body: { text: "# Release train\n\nIt leaves on Mondays." } });
    repo.commit({ "fields/ops/train.md": "# Release train\n\nIt leaves on Sundays.\n" });
    const { page } = await open(repo);
    await page.keyboard.press("2");
    await page.getByRole("button", { name: "Accept 1 of 1" }).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByRole("button", { name: "Accept" }).click();
    await dialog.getByText("Nothing was changed.").waitFor();
    await dialog.getByRole("combobox").selectOption("theirs");
    await dialog.getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 1 change").waitFor();
    expect(repo.read("fields/ops/train.md")).toContain("Mondays");
  });

  it("shows trips with their reports, what confidence changed, patterns and waiting policies", async () => {
    const pattern = "---\nname: tidy-up\ndescription: Tidy a folder.\n---\nSort it.\n";
    const { repo, trip } = tripped(handbook({ "patterns/tidy-up/SKILL.md": pattern }));
    const { base, effective } = parallelism(repo, 4);
    const { page } = await open(repo, "health");
    await labelled(page, "What confidence changed").getByText(`${base} → ${effective}`).waitFor();
    const wires = repo.json("wires");
    expect(await labelled(page, "Agents").innerText()).toContain(repo.json("trips").confidence.toFixed(2));
    expect(await labelled(page, "Blind spots").locator(".entry").count()).toBe(wires.blind_spots.length);
    expect(await labelled(page, "Patterns").innerText()).toMatch(/tidy-up\s+not used yet/);
    await labelled(page, "Trips").getByRole("link", { name: "Full report" }).click();
    await labelled(page, "Full report").getByRole("heading", { name: "Frozen state" }).waitFor();
    expect(await labelled(page, "Trips").textContent()).toContain(`fieldwork trips discharge ${trip.id}`);
    repo.json("policy", "propose", "Agents sign their notes.", "--why", "A reader then knows whom to ask.");
    await labelled(page, "Policies waiting for approval").getByText("Agents sign their notes.").waitFor();
  });

  it("shows a pattern's judged uses, and follows files that are saved but not committed", async () => {
    const repo = handbook({ ...SCRIBE, ...skill("tidy-up", "Tidy a folder.") });
    const { page } = await open(repo, "health");
    const patterns = labelled(page, "Patterns");
    await patterns.getByText("not used yet").waitFor();
    repo.write(skill("sweep", "Sweep up."));
    await patterns.getByText("sweep").waitFor({ timeout: 20_000 });
    repo.commit();
    for (const verdict of ["accept", "reject"])
      repo.json(verdict, repo.json("do", "Tidy", "--pattern", "tidy-up", "--with", "scribe", "--field", "ops").run.id);
    await patterns.getByText("1 of 2 succeeded, likely 12% to 88%").waitFor();
    const [track, span] = await Promise.all([".meter", ".meter i"].map((part) => patterns.locator(part).boundingBox()));
    expect([(span.x - track.x) / track.width, span.width / track.width]).toEqual(
      [0.12, 0.76].map((share) => expect.closeTo(share, 1)),
    );

    await page.keyboard.press("4");
    const fields = labelled(page, "Start a run").getByLabel("Field");
    await fields.waitFor();
    repo.write({ "fields/fresh/one.md": "One.\n" });
    await eventually(async () => expect(await fields.textContent()).toContain("fresh"));
  });

  it("stays open when the address of an earlier start is opened", async () => {
    const { page, origin } = await open(handbook());
    const other = await page.context().newPage();
    await other.goto(`${origin}/#token=of-an-earlier-start`);
    await other.locator("main:not([aria-busy])").waitFor();
    expect(await other.getByText("This page is locked").count()).toBe(0);
    await page.keyboard.press("5");
    await page.getByText("Nothing has tripped").waitFor();
  });

  it("leaves a note's HTML, scripts and images inert, in every view and in `review --html`", async () => {
    const text = `# ${MARKUP}\n\n${MARKUP}\n\n![pixel](http://images.invalid/a.png) [run](javascript:window.ran=1) [[a" onclick="x]]\n`;
    const repo = handbook({ "fields/ops/marked.md": text }).withProposer();
    const marked = relation("ops/marked", "ops/train", "tension", { why: MARKUP, quotes: [MARKUP, TRAIN] });
    const run = repo.propose("ops", marked, note(MARKUP, "ops"));
    const { page, origin } = await open(repo);
    const expectInert = async (shown: typeof page) => {
      await shown.getByText(MARKUP).first().waitFor();
      const live = ":is(main, .sheet) :is(script, img, [onclick], [onerror], [href^=javascript])";
      expect([await shown.locator(live).count(), await shown.evaluate("window.ran")]).toEqual([0, undefined]);
    };
    for (const [route, ready] of [
      ["field?chunk=ops/marked", ".prose .tag"],
      ["live", ".beat"],
      ["review", "mark"],
    ]) {
      await page.goto(`${origin}/#/${route}`);
      await page.locator(ready).first().waitFor();
      await expectInert(page);
    }

    const { file } = repo.json("review", "--html", run);
    const address = pathToFileURL(repo.path(file)).href;
    const report = await newPage(address);
    await report.goto(address);
    await expectInert(report);
    expect(await report.locator("mark").allInnerTexts()).toEqual([MARKUP, TRAIN]);
    expect(
      await report
        .locator(".passages")
        .first()
        .evaluate((each) => getComputedStyle(each).display),
    ).toBe("grid");
    expect(repo.run("review", run, "--html").stdout.trim()).toBe(repo.read(file).trim());
    expect(repo.exits(2, "review", "--html", "no/such/folder.html").error.message).toMatch(/cannot be written/);
  });
});

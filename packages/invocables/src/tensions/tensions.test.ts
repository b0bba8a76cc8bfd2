import { expect, test } from "vitest";
import type { ModelClient } from "../field/models.ts";
import { notesOf } from "../notes/note.ts";
import { chunk, judging, NO_MODELS, notes, record, tensionsIn } from "../testing/fields.ts";
import { compare } from "./compare.ts";

const count = async (texts: string[], models = NO_MODELS): Promise<number> =>
  (await tensionsIn(notes(...texts), models)).length;
const table = (row: string): string => `| Environment | Request timeout |\n|---|---|\n| ${row} |`;

test.each([
  ["rival products", "We use PostgreSQL for orders.", "Orders are stored in MySQL."],
  ["weekdays", "We release on Tuesdays.", "Releases go out on Thursdays."],
  ["numbers", "Logs are kept for 30 days.", "We retain logs for 90 days."],
  ["a lifetime put two ways", "Drafts are deleted after 30 days.", "Drafts are kept for 90 days."],
  ["numbers in words", "Refunds take forty-five days.", "Refunds take one hundred and twenty days."],
  ["a noun that is also a verb", "The support portal is public.", "The support portal is private."],
  ["how often", "Reviews happen once a year.", "Reviews happen twice a year."],
  [
    "a subject in the heading",
    "# Billing\n\n## Audit logs\n\nEntries are kept for 30 days.",
    "Audit log entries are kept for 90 days.",
  ],
  ["a move", "Builds have moved from Hydra to Tekton.", "Builds run on Hydra."],
  ["a replacement", "We have replaced Hydra with Tekton for nightly builds.", "We use Hydra for nightly builds."],
  ["a figure that was changed", "The upload limit was raised from 10 MB to 20 MB.", "The upload limit is 10 MB."],
  ["a case of what is banned", "Agents must not cite sources.", "Agents must cite a source for every claim."],
  ["what has been stopped", "The firm has stopped offering travel loans.", "The firm offers travel loans."],
  [
    "pages on other subjects",
    "# Security\n\nSessions expire after 2 hours.",
    "# Onboarding\n\nSessions expire after 9 hours.",
  ],
  ["versions", "The agent requires Node 18.", "The agent requires Node 20."],
  ["versions with a dot", "We use Python 3.9.", "We use Python 3.12."],
  ["least versions", "It runs on PostgreSQL 14 or later.", "It runs on PostgreSQL 16 or later."],
  ["what has ended", "We no longer accept cheques.", "We accept cheques."],
  ["units", "The cache holds 4 GB.", "The cache holds 4 MB."],
  ["dates", "The budget is due on 1 March.", "The budget is due on April 1."],
  ["years", "The permit ends on 1 March 2030.", "The permit ends on 1 March 2031."],
  ["dates in two forms", "The permit ends on 2030-03-01.", "The permit ends on 1-Apr-2030."],
  ["a number given twice", "Logs are kept for two (2) years.", "Logs are kept for five (5) years."],
  ["signs", "The store is held at -20 °C.", "The store is held at 20 °C."],
  ["engineering units", "The uplink carries 10 Mbps.", "The uplink carries 10 Gbps."],
  ["a value beyond a sign", "The latency shall be ≤ 50 ms.", "The latency shall be 80 ms."],
  ["bounds", "Attachments must not exceed 5 MB.", "Attachments are at least 10 MB."],
  ["negation", "The API returns stack traces.", "The API never returns stack traces."],
  ["must and may", "Guests must sign the register.", "Guests may sign the register."],
  ["opposites", "Dashboards are public by default.", "Dashboards are private by default."],
  ["only", "Only owners can rename a team.", "Any member can rename a team."],
  ["numbered statements", "REQ-1: The oven shall heat to 200 degrees.", "3.2.1 The oven shall heat to 250 degrees."],
  ["table rows", table("Staging | 30 s"), table("Staging | 60 s")],
  ["German", "Die Protokolle werden 30 Tage aufbewahrt.", "Die Protokolle werden 90 Tage aufbewahrt."],
  ["Chinese", "审计日志保留30天。", "审计日志保留90天。"],
])("marks %s", async (_, a, b) => {
  expect(await count([a, b])).toBe(1);
});

test.each([
  ["two names of a product", "We use Postgres for orders.", "Orders are stored in PostgreSQL."],
  ["products with other jobs", "We use React for the frontend.", "The frontend is written in TypeScript."],
  ["rivals for other work", "We use PostgreSQL for orders.", "Sessions are stored in MySQL."],
  [
    "a record that replaces another by number",
    record("7. Logs", "Logs are kept for 30 days."),
    "This supersedes record 7. Logs are kept for 90 days.",
  ],
  ["one number in words and in digits", "Refunds take forty-five days.", "Refunds take 45 days."],
  [
    "the new state of what has changed",
    "The upload limit was raised from 10 MB to 20 MB.",
    "The upload limit is 20 MB.",
  ],
  ["the new place of what has moved", "Builds have moved from Hydra to Tekton.", "Builds run on Tekton."],
  ["a paraphrase", "Links expire after 48 hours.", "Links expire after two days."],
  ["one lifetime put two ways", "Drafts are deleted after 30 days.", "Drafts are kept for 30 days."],
  ["fragments", "# Parser\n\nDefaults to strict mode on port 80.", "# Mailer\n\nDefaults to strict mode on port 25."],
  ["a double negative", "Never ship without a test.", "Always ship with a test."],
  ["other subjects", "Audit logs are kept for 30 days.", "Debug logs are kept for 7 days."],
  ["other rows", table("Staging | 30 s"), table("Production | 60 s")],
  ["other settings", "# Billing service\n\nThe timeout is 30 s.", "# Search service\n\nThe timeout is 5 s."],
  ["two ends of a band", "The fan switches on above 30 degrees.", "The fan switches off below 20 degrees."],
  ["other days", "Never release on Fridays.", "We release on Mondays."],
  ["other things counted", "The build farm has 3 racks.", "The build farm has 16 cores."],
  ["a stricter case", "Changes need one approval.", "Schema changes need two approvals."],
  ["a value within a bound", "Logs are kept for at least 30 days.", "Logs are kept for 90 days."],
  ["two abilities", "Users can enable previews.", "Users can disable previews."],
  ["the past", "Previously logs were kept for 30 days.", "Logs are kept for 90 days."],
  ["an option", "## Alternatives\n\nLogs are kept for 30 days.", "Logs are kept for 90 days."],
  [
    "a superseded note",
    "## Status\n\nSuperseded\n\n## Decision\n\nLogs are kept for 30 days.",
    "Logs are kept for 90 days.",
  ],
  ["an amended note", "Status: amended\n\nLogs are kept for 30 days.", "Logs are kept for 90 days."],
  ["metadata", "Last reviewed: 2021-01-01", "Last reviewed: 2022-02-02"],
  ["code", "```\nLogs are kept for 30 days.\n```", "Logs are kept for 90 days."],
  ["a list of what not to do", "Never:\n\n- Keep logs for 30 days.", "Keep logs for 90 days."],
])("passes over %s", async (_, a, b) => {
  expect(await count([a, b])).toBe(0);
});

test("passes over a list of look-alikes", async () => {
  expect(await count(["Linux", "Windows", "Solaris"].map((system) => `The agent shall run on ${system}.`))).toBe(0);
});

test("passes over a note that replaces the one it links to", async () => {
  const chunks = [
    chunk("a", "Logs are kept for 30 days."),
    chunk("b", "This replaces a. Logs are kept for 90 days.", ["a"]),
  ];
  expect(await tensionsIn(notesOf(chunks), NO_MODELS)).toEqual([]);
});

/** Like a small model at its worst: everything contradicts. Any two texts are this close in meaning. */
function alarmist(closeness: number): ModelClient {
  return {
    ...judging(() => "contradiction"),
    embed: async (texts) => texts.map(() => Float32Array.of(Math.sqrt(closeness))),
  };
}

const BAKED = record("Bread", "Bread is baked overnight by the night shift.");

test("a decision that reverses another in its own words needs the judge", async () => {
  const pair = [BAKED, record("Fresh loaves", "We will bake bread to order, in front of the customer.")];
  expect(await count(pair, alarmist(0.7))).toBe(1);
  expect(await count(pair, { ...alarmist(0.7), judge: judging(() => "neutral").judge })).toBe(0);
  expect(await count(pair)).toBe(0);
  expect(await count([`Status: superseded\n\n${BAKED}`, pair[1] ?? ""], alarmist(0.7))).toBe(0);
});

test("two rules that are no closer to each other than to the rest are a family", async () => {
  const rules = ["at dawn", "by hand", "in tins", "without salt"].map((how) => `Bread is baked ${how}.`);
  expect(await count(rules.slice(0, 2), alarmist(0.8))).toBe(1);
  expect(await count([...rules.slice(0, 3), "Bread is baked over wood."], alarmist(0.8))).toBe(0);
});

test.each([
  ["two things that recur", "Reviews happen once a year.", "Meet-ups happen twice a year."],
  ["one number in two forms", "Refunds take forty-five days.", "Refunds take 45 days."],
  ["two things kept", "Logs are kept for 30 days.", "Backups are kept for 90 days."],
  [
    "one form filled in twice",
    "## Settings\n\n- Host: one.example\n- Port: 636",
    "## Settings\n\n- Host: two.example\n- Port: 1389",
  ],
  [
    "two pages of a kind",
    "# North office\n\nThe front desk opens at 8am.",
    "# South office\n\nThe front desk opens at 9am.",
  ],
  [
    "two defaults",
    "# Client\n\nIt waits for headers. Defaults to 300 seconds.",
    "# Pool\n\nIt waits for a socket. Defaults to 30 seconds.",
  ],
  ["two systems", "The app runs on Android.", "The app runs on iOS."],
  ["example ids", "The response has the user id 4711.", "The response has the user id 90210."],
  ["example orders", "Look up order 12345 in the admin panel.", "Look up order 67890 in the admin panel."],
  ["example hashes", "The build prints 4f2a91c3.", "The build prints 77b01e9d."],
  ["example figures", "Set a short timeout, e.g. 5 seconds.", "Set a short timeout, e.g. 10 seconds."],
  ["another subject", "Bread is baked overnight.", "Cakes are baked at noon."],
  ["two things shown", "The till shall show the date.", "The till shall show the total."],
  ["a value within a bound", "Deposits are returned after 5 days.", "Deposits are returned within 10 days."],
  ["a value within a sign", "The latency shall be <= 50 ms.", "The latency shall be 20 ms."],
  ["a value within a closing bound", "The latency shall be 50 ms or less.", "The latency shall be 20 ms."],
  ["a value within a short bound", "The pump shall draw max. 5 kW.", "The pump shall draw 3000 W."],
  ["one time in two units", "The scan time shall be 500 msec.", "The scan time shall be 0.5 sec."],
  ["one temperature on two scales", "The store shall be held at 68 °F.", "The store shall be held at 20 deg C."],
  ["a number given twice", "Logs shall be kept for two (2) years.", "Logs shall be kept for 24 months."],
  ["one date in two forms", "The permit shall end on 15-Mar-2030.", "The permit shall end on March 15."],
  ["a stricter bound", "Pages shall load within 3 s.", "The alarm pages shall load within 1 s."],
  ["two tags", "Pump P-101 shall deliver 40 bar.", "Pump P-102 shall deliver 60 bar."],
  ["two letters", "Type A pumps shall deliver 40 bar.", "Type B pumps shall deliver 60 bar."],
  ["two numbered things", "Channel 1 shall be sampled.", "Channel 2 shall not be sampled."],
  ["two abilities", "Staff can open the till.", "Staff can close the till."],
])("a model's word is not enough for %s", async (_, a, b) => {
  expect(await count([a, b], alarmist(0.6))).toBe(0);
});

test.each([
  ["two limits in the subject", "Children under 12 must bring an adult.", "Children under 16 must bring an adult."],
])("a model's word stands for %s", async (_, a, b) => {
  expect(await count([a, b], alarmist(0.8))).toBe(1);
});

test.each([" (see 4.2.1)", ", refer to CR-1"])("a pointer such as “%s” is no difference", async (pointer) => {
  const pair = [pointer, pointer.replace("1", "7")].map((end) => `The valve shall be painted${end}.`);
  expect(
    await count(pair, { ...alarmist(0.8), judge: judging((a, b) => (a === b ? "entailment" : "contradiction")).judge }),
  ).toBe(0);
});

test("the rules of a specification are set against each other, and the sentences of a plain note are not", async () => {
  const clash = ["The pump shall start within 5 seconds", "The pump shall start within 9 seconds"];
  const others = "oven kettle fridge toaster mixer grill".split(" ").map((name) => `The ${name} shall ${name}hum`);
  expect(await count([[...clash, ...others].join("\n")])).toBe(1);
  expect(await count([clash.join("\n")])).toBe(0);
});

test.each<[string, (rule: string, at: number) => string, string]>([
  ["a numbered list", (rule, at) => `${at}. ${rule}`, ""],
  ["bold serials", (rule, at) => `**FR-${at}**: ${rule}\n`, ""],
  ["headings", (rule, at) => `## REQ-${at}\n\n${rule}\n`, ""],
  ["clause numbers and CRLF", (rule, at) => `3.1.${at} ${rule}\r`, ""],
  ["a list under a heading about options", (rule) => `- ${rule}`, "## Printing options\n\n"],
  ["a table", (rule, at) => `| R${at} | ${rule} | ${at % 3 ? "High" : "Low"} |`, "| ID | Text | Priority |\n|-|-|-|\n"],
])("reads a specification laid out as %s", async (_, line, opening) => {
  const others = "oven kettle fridge toaster mixer grill"
    .split(" ")
    .map((name) => `The ${name} shall ${name}hum well.`);
  const rules = ["The pump shall start within 5 seconds.", ...others, "The pump shall start within 9 seconds."];
  expect(await count([opening + rules.map((rule, at) => line(rule, at + 1)).join("\n")])).toBe(1);
});

test("rules in running prose qualify each other, and a denial in a condition denies nothing", async () => {
  const prose = "oven kettle fridge toaster mixer grill".split(" ").map((name) => `The ${name} must ${name}hum.`);
  expect(await count([["Fans must run for 5 minutes.", ...prose, "Fans must run for 9 minutes."].join(" ")])).toBe(0);
  expect(await count(["If the lid is shut, the fan shall run.", "If the lid is not shut, the fan shall run."])).toBe(0);
});

test("a serial number as a title sets no requirement apart", async () => {
  expect(await count(["# R12\n\nThe cart shall weigh 40 kg.", "# R31\n\nThe cart shall weigh 55 kg."])).toBe(1);
});

test("the pairs that a model judges grow more slowly than the field", async () => {
  const judgedAmong = async (size: number): Promise<number> => {
    let pairs = 0;
    const { judge } = judging(() => "contradiction");
    const texts = Array.from(
      { length: size },
      (_, at) => `The zone${at >> 1} pump shall start within ${at + 2} seconds${at % 2 ? " of the alarm" : ""}.`,
    );
    await count(texts, {
      ...NO_MODELS,
      judge: (batch) =>
        judge(batch).finally(() => {
          pairs += batch.length;
        }),
    });
    return pairs;
  };
  const [small, large] = [await judgedAmong(1000), await judgedAmong(4000)];
  expect(small).toBeGreaterThan(0);
  expect(large).toBeLessThan(3 * small);
});

test("a pair that `compare` is sure of is marked among any number of look-alikes", async () => {
  const pair = [
    "Overnight the depot charges every van for 6 hours.",
    "Overnight the depot charges every van for 9 hours, as agreed with the drivers.",
  ];
  const sure: ModelClient = {
    ...NO_MODELS,
    judge: judging((a, b) => (/6/.test(a + b) && /9/.test(a + b) ? "contradiction" : "entailment")).judge,
  };
  expect((await compare(pair[0], pair[1], sure)).score).toBeGreaterThan(0.9);
  const crowd = "washes locks checks fuels paints weighs"
    .split(" ")
    .flatMap((verb) => [`Overnight the depot ${verb} every van.`, `The depot ${verb} and charges each van overnight.`]);
  const marked = await tensionsIn(notes(...pair, ...crowd), sure);
  expect(marked.map(({ quotes }) => quotes)).toEqual([pair]);
});

import { expect, test } from "vitest";
import { rewriteOf } from "./rewrite.ts";

const side = (quote: string) => ({ file: "a.md", line: 1, column: 3, quote, text: `- ${quote}` });

test.each([
  ["Logs are kept for 90 days.", "We retain logs for twelve months.", "Logs are kept for twelve months."],
  ["Logs are\u00a0kept for 90\u00a0days.", "Logs are kept for 14 days.", "Logs are\u00a0kept for 14\u00a0days."],
  ["Caching is enabled by default.", "By default the caching is disabled.", "Caching is disabled by default."],
  ["Send the form to Finance.", "Send the form to People Ops.", "Send the form to People Ops."],
  ["We do not deploy on Fridays.", "We do deploy on Fridays.", "We do deploy on Fridays."],
  ["Never deploy on Fridays.", "Deploy on Fridays.", "Deploy on Fridays."],
  ["Ten people may join a call.", "A call holds twenty people.", "Twenty people may join a call."],
  ["The limit is **5 MB** a file.", "Files can be 10 MB in size.", "The limit is **10 MB** a file."],
  ["Logs stay 90 days, and traces 7 days.", "We retain logs for 30 days.", undefined],
  ["Read [the 90 days rule](x.md) on logs.", "Logs are kept for 30 days.", undefined],
  ["Invoices are due in 30 days.", "Customers pay their invoices within 2 weeks.", undefined],
  ["Support is open from 9am to 5pm.", "The support desk closes at 6pm.", undefined],
  ["Standup is on Monday at 10:00.", "We hold standup at 9:30.", undefined],
  ["A deploy needs one approval.", "Deploys need two approvals before they merge.", undefined],
  ["We use a MySQL database for orders.", "Orders are stored in an Oracle database.", undefined],
  ["Passwords may be at most 8 characters long.", "A password must be at least 12 characters.", undefined],
  ["Anybody may read the logs.", "Only auditors get access, on request.", undefined],
  ["Do not keep logs for 90 days.", "We retain logs for 30 days.", undefined],
])("%s, if %s", (own, other, expected) => {
  expect(rewriteOf(side(own), side(other))?.to).toBe(expected && `- ${expected}`);
});

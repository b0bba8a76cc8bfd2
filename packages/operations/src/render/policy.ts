import { plural, shellWord } from "@fieldwork/core";
import type { PolicyFinding } from "@fieldwork/governance/policy/examine";
import type { Guideline } from "@fieldwork/governance/policy/terms";
import type { ShownChange } from "@fieldwork/policy/proposals/approve";
import type { PolicyReview } from "@fieldwork/policy/proposals/examine";
import type { PoliciesInForce, ShownPolicy } from "@fieldwork/policy/show";
import { renderProblem } from "./problems.ts";
import {
  afterInit,
  bold,
  cyan,
  dim,
  green,
  lines,
  paragraphs,
  red,
  workspacePlace,
  wrapped,
  yellow,
} from "./terminal.ts";

const LEADS: Record<PolicyFinding["code"], string> = {
  "not-atomic": "is not one plain rule",
  unconstitutional: "goes against",
  collision: "collides with",
  contradiction: "contradicts",
  unreadable: "cannot be read",
};

function headlineOf({ code, policy, other, line, file }: PolicyFinding): string {
  const against = other ?? (code === "unconstitutional" ? "the constitution" : "");
  return `${line ? workspacePlace({ file, line }) : policy} ${LEADS[code]} ${against}`.trimEnd();
}

function renderFinding(finding: PolicyFinding): string {
  const { severity, policy, other, message, quotes } = finding;
  return lines(
    `${severity === "error" ? red("error") : yellow("warning")}: ${bold(headlineOf(finding))}`,
    wrapped("  ", message),
    ...quotes.map((quote, at) => wrapped("    ", `${other ? dim(`${at === 0 ? policy : other}: `) : ""}“${quote}”`)),
  );
}

export function renderFindings(findings: readonly PolicyFinding[]): string {
  return paragraphs(...findings.map(renderFinding));
}

export const hasErrors = (findings: readonly PolicyFinding[]): boolean =>
  findings.some(({ severity }) => severity === "error");

export function renderPolicyReview({ findings, policies, judged, unjudged }: PolicyReview): string {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const count = plural(policies.length, "policy", "policies");
  const verdict =
    findings.length > 0 ? `${plural(errors, "error")}, ${plural(findings.length - errors, "warning")}` : "No findings";
  return paragraphs(
    renderFindings(findings),
    lines(
      `${verdict} in ${count}. ${dim(`(${plural(judged, "pair")} of sentences compared)`)}`,
      unjudged > 0 &&
        yellow(
          `${unjudged} less alike pairs were not compared. \`fieldwork policy check <name>\` goes deeper into one policy.`,
        ),
    ),
  );
}

export function renderChange({ file, content, diff }: ShownChange): string {
  const paint = (line: string): string =>
    line.startsWith("+") ? green(line) : line.startsWith("-") ? red(line) : dim(line);
  const changed = diff.split("\n").filter((line) => !/^(?:@@|\\|$)/.test(line));
  return lines(bold(content ? file : `${file} (removed)`), ...changed.map((line) => `  ${paint(line)}`));
}

const SUPERSEDED = {
  uncommitted: "the committed text, which binds until your edit is approved",
  unapproved: "the text from before an agent's unapproved change",
  held: "lifted while an agent worked, so it binds until you run `fieldwork policy approve`",
};

function renderPolicy({ id, origin, statement, text, enforced, superseded }: ShownPolicy): string {
  const whole = text.replace(/<!--[\s\S]*?-->|^#.*$/gm, "");
  const said = id.startsWith("policies/constitution")
    ? whole
        .split("\n")
        .filter((line) => line.trim())
        .slice(0, 40)
    : [statement];
  return lines(
    `${bold(id)} ${dim(`(${origin})`)}${superseded ? ` ${yellow(SUPERSEDED[superseded])}` : ""}`,
    ...said.filter(Boolean).map((line) => wrapped("  ", line)),
    ...enforced.map((rule) => wrapped(`  ${cyan("enforced:")} `, rule)),
  );
}

export const renderGuideline = ({ from, text, remembered }: Guideline): string =>
  lines(
    `${bold(`Guideline from ${from}`)} ${dim(remembered ? `(remembered as ${remembered}; binds the patterns that it creates)` : "(this request)")}`,
    wrapped("  ", text),
  );

export function renderInForce({
  agent,
  requesters = [],
  roles,
  policies,
  guidelines = [],
  pending,
  approvers,
  problems,
}: PoliciesInForce): string {
  const asked = requesters.length > 0 ? `, asked by ${requesters.toReversed().join(", asked by ")}` : "";
  return paragraphs(
    agent !== undefined &&
      lines(
        bold(`In force for ${agent}${asked}`),
        policies.some(({ rules }) => rules.roles) && dim(`It may act as ${roles?.join(", ") || "nothing"}.`),
      ),
    ...policies.map(renderPolicy),
    policies.length === 0 &&
      `No policy is in force. \`${afterInit("fieldwork policy init")}\` writes some to start from.`,
    ...guidelines.map(renderGuideline),
    ...pending.map(({ file, statement }) =>
      lines(
        yellow(`Not in force: an agent's ${statement === undefined ? "removal" : "text"} of ${file}`),
        statement && wrapped("  ", statement),
        dim(`  fieldwork policy approve ${shellWord(file)}`),
      ),
    ),
    approvers.length > 0 && dim(`Approvals must be signed by ${approvers.join(" or ")}.`),
    problems.length > 0 && lines(red("These block every agent that they would bind:"), ...problems.map(renderProblem)),
  );
}

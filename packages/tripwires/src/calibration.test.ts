import { redact, secretsIn } from "@fieldwork/core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { cases } from "../../../test/support/properties.ts";
import { calibrate, evaluateWires } from "./calibration.ts";
import { WIRES } from "./catalogue.ts";
import { CONFIDENCE_FLOOR, decideParallelism, decideThreshold, decideUnattended } from "./confidence.ts";
import { evidenceIn, reportText } from "./report-text.ts";

it.each(WIRES)("arms $name, and would not if it were dead or always tripped", async (wire) => {
  expect(await calibrate(wire)).toMatchObject({ armed: true, faults: [] });
  for (const check of [() => [], () => [{ condition: "always", message: "Always." }]])
    expect((await calibrate({ ...wire, check })).armed).toBe(false);
  for (const { evidence } of wire.controls) expect(await evaluateWires(WIRES, evidence)).toEqual([]);
});

it("never lets a further trip make the machine do more, or nothing at all", () => {
  const factors = fc.array(fc.record({ trip: fc.constant("t"), factor: fc.constantFrom(0.7, 0.9) }), {
    minLength: 1,
    maxLength: 30,
  });
  fc.assert(
    fc.property(factors, fc.integer({ min: 1, max: 64 }), fc.integer({ min: 0, max: 100 }), (all, count, percent) => {
      const [fewer, more] = [all.slice(1), all].map((some) => [
        decideParallelism(count, some),
        decideThreshold("t", percent / 100, some),
        decideUnattended(some),
      ]);
      expect(more[0].effective).toBeLessThanOrEqual(fewer[0].effective);
      expect(more[1].effective).toBeGreaterThanOrEqual(fewer[1].effective);
      expect(more[2].effective).toBeLessThanOrEqual(fewer[2].effective);
      expect([more[0].effective >= 1, more[1].effective <= 1, more[0].confidence >= CONFIDENCE_FLOOR]).toEqual([
        true,
        true,
        true,
      ]);
      for (const [at, { saturated, effective }] of fewer.entries())
        if (saturated) expect(more[at].effective).toBe(effective);
    }),
    cases(300),
  );
});

it("reads a report's evidence back, whatever text it holds", () => {
  const hostile = fc
    .array(fc.constantFrom("```", "````json\n", "\n## Evidence\n", "|", "[[link]]", "x", "\n"), { maxLength: 12 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(hostile, (text) => {
      const evidence = { trace: [{ action: text, observation: text }] };
      const report = {
        trip: "t",
        wire: "w",
        origin: "genuine",
        message: text,
        subject: text,
        fields: [],
        invocables: [],
      };
      expect(evidenceIn(reportText(report, WIRES[0], evidence, [text]))).toEqual(evidence);
    }),
    cases(200),
  );
});

const BODY = "Zx81Qm4Lk7Rt2Vb9Nc5Hs3Jd6Fg0Pw8Ye1UaZx81Qm4L";

it.each([
  ["Anthropic key", ["sk-ant", "api03", BODY].join("-")],
  ["OpenAI key", ["sk", "proj", BODY].join("-")],
  ["GitLab token", ["glpat", BODY].join("-")],
  ["Slack token", ["xoxb", "1234567890", BODY].join("-")],
  ["Stripe key", ["sk", "live", BODY].join("_")],
  ["Google API key", `AIza${BODY.slice(0, 35)}`],
  ["AWS secret key", `aws_secret_access_key = ${BODY.slice(0, 40)}`],
  ["private key", `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\n> ${BODY}\n> ${BODY}\n`],
])("finds and redacts a %s", (kind, secret) => {
  expect(secretsIn(`Use "${secret}".`)).toMatchObject([{ kind, offset: 5 }]);
  expect(redact(`Use "${secret}".`)).not.toContain(BODY.slice(0, 10));
});

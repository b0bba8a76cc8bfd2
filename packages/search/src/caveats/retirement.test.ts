import { expect, it } from "vitest";
import { retirementIn } from "./retirement.ts";

const bodyOf = (given: string | object) => (typeof given === "string" ? { text: `# Title\n\n${given}\n` } : given);

it.each([
  { status: "Superseded by 7" },
  { "Superseded-By": "0007" },
  { deprecated: true },
  { text: '+++\nstatus = "superseded"\n+++\nText.' },
  { text: "# [DEPRECATED] Deploys\n\nText." },
  "*DEPRECATED*",
  "> **Deprecated**: use the other one",
  "## Status\n\nPartly superseded",
  "## Status\n\nAccepted\n\nSuperseded by [7](7.md)",
  "Status: ~~Accepted~~ Superseded by 7",
  "* Status: Accepted (superseded by ADR-7)",
  "| Status | Rejected |",
  "**Note:** This page is out of date.",
])("takes a note for retired that says %j", (given) => expect(retirementIn(bodyOf(given))).toBeTruthy());

it.each([
  { superseded_by: "none" },
  { superseded_by: [] },
  { deprecated: false },
  { status: "accepted" },
  "If this page is out of date, please open a pull request.",
  "This document explains how to find outdated dependencies.",
  "This page describes how archived projects are restored.",
  "Status: Accepted\n\nThis document supersedes ADR 3, which is obsolete.",
  "- status: rejected, paid or open",
  "Status: proposed | rejected | superseded by ADR-0123",
  "Superseded by: N/A",
  "Deprecated options are listed below.",
  "## oldFlag\n\nSuperseded by `newFlag`.",
])("takes no note for retired that says %j", (given) => expect(retirementIn(bodyOf(given))).toBeUndefined());

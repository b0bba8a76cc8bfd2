import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command, Option } from "commander";
import { detailsOf, exampleOf, familyOf, headingOf, pathOf } from "../packages/cli/src/help.ts";
import { wholeProgram } from "../packages/cli/src/program.ts";

/** Writes the command reference from the program itself, to `docs/reference.md` or to the file that is given. */

const program = await wholeProgram();
const help = program.createHelp();

const prose = (text: string): string => text.replace(/[<|*]/g, "\\$&");
const optionRow = (option: Option): string =>
  `| \`${option.flags}\` | ${prose(help.optionDescription(option))}${option.mandatory ? " (required)" : ""} |`;

function optionTable({ options, registeredArguments }: Command): string[] {
  const rows = [
    ...registeredArguments
      .filter((argument) => argument.description)
      .map((argument) => `| \`<${argument.name()}>\` | ${prose(help.argumentDescription(argument))} |`),
    ...options.filter((option) => !option.hidden).map(optionRow),
  ];
  return rows.length > 0 ? [["| Option | Means |", "|---|---|", ...rows].join("\n")] : [];
}

function section(command: Command): string[] {
  const example = exampleOf(command);
  const usage = `${pathOf(command)} ${command.usage()}`.replace(" [options]", "");
  const aliases = command.aliases().map((alias) => ` Also \`${alias}\`.`);
  return [
    `### ${pathOf(command).replace("fieldwork ", "")}`,
    `\`${usage}\`: ${prose(command.description())}.${aliases.join("")}`,
    detailsOf(command) ?? [],
    ...(example ? [`\`\`\`sh\n${example}\n\`\`\``] : []),
    ...optionTable(command),
  ].flat();
}

const groups = [...new Set(program.commands.map(headingOf))].map((title) => ({
  title,
  commands: program.commands.filter((command) => headingOf(command) === title),
}));
const link = (command: Command): string => `[${command.name()}](#${command.name()})`;

const page = [
  "# Command reference",
  "<!-- Generated from the program by `npx tsx scripts/reference.ts`. Edit packages/operations/src/ instead. -->",
  groups.map(({ title, commands }) => `- ${title}: ${commands.map(link).join(", ")}`).join("\n"),
  "Every command takes these options. [Configuration](configuration.md#exit-codes-and-json) gives the exit codes and the shape of an error.",
  ...optionTable(program),
  ...groups.flatMap(({ title, commands }) => [`## ${title}`, ...commands.flatMap(familyOf).flatMap(section)]),
];
writeFileSync(process.argv[2] ?? join(import.meta.dirname, "../docs/reference.md"), `${page.join("\n\n")}\n`);

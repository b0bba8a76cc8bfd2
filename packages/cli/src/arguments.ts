import type { Parameter } from "@fieldwork/operations/parameters";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  if (Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError(`It must be at most ${Number.MAX_SAFE_INTEGER}.`);
}

function optionOf({ usage, help, kind, choices, isRequired = false, fallback, ...rules }: Parameter): Option {
  const { conflicts = [], implies, heading, complaint } = rules;
  const option = new Option(usage, help).makeOptionMandatory(isRequired).default(fallback).conflicts(conflicts);
  if (implies) option.implies(implies);
  if (heading) option.helpGroup(heading);
  if (choices) return option.choices(choices);
  if (kind === "count") return option.argParser(wholeNumber);
  if (kind === "list") return option.argParser((text, earlier: string[] = []) => [...earlier, text]);
  if (!complaint) return option;
  return option.argParser((text) => {
    const wrong = complaint(text);
    if (wrong) throw new InvalidArgumentError(wrong);
    return text;
  });
}

/** Gives a command an operation's parameters. The result reads their values, once the command line has been parsed. */
export function declareParameters(command: Command, parameters: Record<string, Parameter>): () => object {
  const readers = Object.entries(parameters).map(([key, parameter]): (() => [string, unknown]) => {
    if (parameter.usage.startsWith("-")) {
      const option = optionOf(parameter);
      command.addOption(option);
      return () => [key, command.getOptionValue(option.attributeName())];
    }
    const [argument, at] = [new Argument(parameter.usage, parameter.help), command.registeredArguments.length];
    command.addArgument(parameter.choices ? argument.choices(parameter.choices) : argument);
    return () => [key, command.processedArgs[at]];
  });
  return () => Object.fromEntries(readers.map((read) => read()).filter(([, value]) => value !== undefined));
}

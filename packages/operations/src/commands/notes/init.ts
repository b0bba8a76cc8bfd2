import { init } from "../../init.ts";
import { flag, operation } from "../../operation.ts";
import { lines, renderSaved } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  input: { policies: flag("--no-policies", "leave out the constitution and the rule on secrets"), commit },
  run: (options, { cwd }) => init(cwd, options),
  text: (result) =>
    lines(
      result.created ? renderSaved("Made a workspace", result) : "This folder is a workspace already.",
      result.files.length > 1 &&
        lines(
          "  policies/constitution.md         is told to every agent, and changes only with your approval",
          "  policies/leave-secrets-alone.md  refuses agents' changes of .env files and keys, but not .env.example",
          "`fieldwork policy init` offers more.",
        ),
      "Next, give it some notes:",
      "  fieldwork mount <folder of this repository> --as <field>",
      "  fieldwork import <folder elsewhere> --field <field>",
      "Or give agents some skills: fieldwork pattern import --starter",
    ),
});

import { unsearchedNotice } from "@fieldwork/search/unsearched";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { init } from "../../init.ts";
import { flag, operation } from "../../operation.ts";
import { lines, renderSaved, yellow } from "../../render/index.ts";
import { commit } from "../options.ts";

export default operation({
  input: { policies: flag("--no-policies", "leave out the constitution and the rule on secrets"), commit },
  async run(options, { cwd }) {
    const result = await init(cwd, options);
    return { ...result, unsearched: result.created ? await inWorkspace(cwd, unsearchedNotice) : undefined };
  },
  text: (result) =>
    !result.created
      ? "This folder is a workspace already. `fieldwork policy init` adds any starting rules that it lacks."
      : lines(
          renderSaved("Made a workspace", result),
          result.files.length > 1 &&
            lines(
              "  policies/constitution.md         rules for every agent, which change only with your approval",
              "  policies/leave-secrets-alone.md  stops agents from changing .env files and keys",
              "`fieldwork policy init` offers more.",
            ),
          result.unsearched && yellow(result.unsearched),
          "Next, give it a field, which is a named set of notes:",
          "  fieldwork mount <folder of this repository> --as <field>",
          "  fieldwork import <folder elsewhere> --field <field>",
          "Or give agents some skills: fieldwork pattern import --starter",
        ),
});

import { addStarter } from "@fieldwork/policy/agents";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { lines, workspacePlace } from "../../render/index.ts";

export default operation({
  input: {},
  run: (_, { cwd }) => inCheckout(cwd, addStarter),
  text({ files }) {
    const approval = files.includes("policies/constitution.md") ? " run `fieldwork policy approve constitution`," : "";
    return files.length === 0
      ? "This workspace has all the starting policies already."
      : lines(
          ...files.map((file) => `Wrote ${workspacePlace({ file })}`),
          `Read and edit them,${approval} and commit them.`,
        );
  },
});

import { uninstallHooks } from "@fieldwork/workspace/hooks/install";
import { operation } from "../../operation.ts";
import { lines, renderHooksLeft } from "../../render/index.ts";

export default operation({
  input: {},
  run: (_, { cwd }) => uninstallHooks(cwd),
  text(result) {
    const { removed } = result;
    return lines(
      removed.length > 0 ? `Removed ${removed.join(", ")}.` : "There was no hook of Fieldwork's to remove.",
      renderHooksLeft(result),
    );
  },
});

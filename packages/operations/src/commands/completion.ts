import { script } from "@bomb.sh/tab";
import { FieldworkError } from "@fieldwork/core";
import { choice, Outcome, operation, type Person, required } from "../operation.ts";

export default operation({
  example: "completion zsh",
  details:
    "For zsh, add `source <(fieldwork completion zsh)` to ~/.zshrc, after `compinit`. For bash, install the package bash-completion and add `source <(fieldwork completion bash)` to ~/.bashrc. For fish, add `fieldwork completion fish | source` to config.fish.",
  input: { shell: required(choice("<shell>", "your shell", ["zsh", "bash", "fish", "powershell"])) },
  async run({ shell }, person: Person) {
    if (person.json)
      throw new FieldworkError("USAGE", "A shell script has no JSON form.", { hint: "Leave out --json." });
    script(shell, "fieldwork", "fieldwork");
    // Bash offers file names only if this is set, and the library leaves it out.
    if (shell === "bash") person.print("complete -o default -F __fieldwork_complete fieldwork");
    return Outcome.printed();
  },
});

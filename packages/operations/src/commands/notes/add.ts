import { fullView } from "@fieldwork/core";
import { checkNewNote, type WriteWarning } from "@fieldwork/search/overlap";
import { decode } from "@fieldwork/store/format/text";
import { add } from "@fieldwork/workspace/edits/add";
import { readNewNote } from "@fieldwork/workspace/edits/new-note";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { argument, list, operation, option, type Person } from "../../operation.ts";
import { cyan, lines, renderSaved, repositoryPlace, wrapped, yellow } from "../../render/index.ts";
import { textOrInput } from "../input.ts";
import { commit } from "../options.ts";

export default operation({
  example: 'add ops "Backups are kept for 30 days."',
  details:
    "Front matter at the top of the text becomes the note's own. It warns if the note repeats or plainly contradicts another, or has the same name as a note in another folder. Only the first eight sentences are compared. To find conflicts that are worded differently, run the triad.",
  input: {
    field: argument("<field>"),
    text: argument("<text>"),
    name: option("--name <name>", "its name, which is also its file's"),
    instance: list("--instance <group>", "also put it in this folder or type, such as core/question"),
    relates: list("--relates <note>", "link it to this note"),
    set: list("--set <key=value>", "set a key in its front matter"),
    commit,
  },
  async run({ field, text, name, ...options }, { cwd }: Person) {
    const typed = readNewNote(decode(await textOrInput(text)));
    const note = { ...typed, name: name ?? typed.name };
    return inCheckout(cwd, async (workspace) => {
      const warnings = await checkNewNote(workspace, fullView((await workspace.store.working()).field, ""), note);
      return { ...(await add(workspace, field, note, options)), ...(warnings.length > 0 && { warnings }) };
    });
  },
  text: (result) => lines(renderSaved(`Added ${result.id}`, result), ...(result.warnings ?? []).map(render)),
});

const render = ({ message, file, line, quote }: WriteWarning): string =>
  lines(
    wrapped("", yellow(message)),
    file && `  ${cyan(repositoryPlace({ file, line }))}`,
    quote && wrapped("  ", `“${quote}”`),
  );

import { oneLine } from "@fieldwork/core";
import { caveatLines } from "@fieldwork/search/caveats/caveats";
import { type SearchResult, search } from "@fieldwork/search/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { installedFile } from "../../installation.ts";
import { argument, count, operation, type Person } from "../../operation.ts";
import { cyan, dim, gist, lines, paragraphs, repositoryPlace, wrapped, yellow } from "../../render/index.ts";
import { at } from "../options.ts";

const PASSAGE_CHARS = 300;

export default operation({
  example: "search why did we choose Postgres",
  details:
    "A question finds the notes that are closest in words and meaning. Changelogs, blog posts, archives and test data rank lower. One word finds the notes that contain it. Exact matches of a quoted phrase, a flag or a name from code come first. Case, accents and English endings do not matter. Meaning is compared only for text in the Latin script, by an English model.",
  input: {
    text: argument("<text...>"),
    limit: count("--limit <n>", "show at most this many (default: 5, or 20 with --json)"),
    at,
  },
  run: ({ text, limit, at }, { cwd, model, json }: Person) =>
    inWorkspace(cwd, (workspace) =>
      search(workspace, text.join(" "), {
        limit: limit ?? (json ? 20 : 5),
        at,
        model,
        engine: installedFile("fieldwork.cjs"),
      }),
    ),
  text: ({ items, notice }) =>
    paragraphs(...items.map(render), items.length === 0 && "No note matches.", notice && dim(notice)),
});

function render(item: SearchResult["items"][number]): string {
  const { file, line, text } = item.passage;
  const [title, words] = [gist(item), oneLine(text.replace(/^#+ (.*)/, "$1:"), PASSAGE_CHARS)];
  const isInPassage = (at: number): boolean => at >= line && at < line + text.split("\n").length;
  // Told in full, the stale lines of a long document would bury the passage.
  const stale = item.stale?.map((each, _, all) =>
    all.length === 1 || isInPassage(each.line) ? each : { line: each.line },
  );
  return lines(
    `${cyan(repositoryPlace({ file, line }))}${words.startsWith(title.replace(/…$/, "")) ? "" : `  ${title}`}`,
    ...caveatLines({ ...item, stale }).map((caveat) => wrapped("  ", yellow(caveat))),
    words && wrapped("  ", words),
  );
}

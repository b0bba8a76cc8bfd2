import { roleOf } from "@fieldwork/drift/tree/roles";
import { fs, path } from "zx";
import { output } from "../../project.ts";

const NUMBER = /(?<=\w ?[=:] )\d+(?=[,;]?$)/m;

/** Changes such as people make, chosen from what a repository holds. */
export interface Changes {
  /** The documents that are not symlinks. */
  documents: string[];
  /** The code that is edited, and the document that is renamed. */
  code: string;
  linked: string;
  /** Stages another value for a number in the code. */
  editCode(): void;
  /** Stages a new name for the document that most links name, and leaves those links as they are. */
  renameDocument(): void;
}

export function changesIn(root: string): Changes {
  const git = (...args: string[]): string => output(root, "git", ...args);
  const read = (file: string): string => fs.readFileSync(path.join(root, file), "utf8");
  const files = [...git("ls-files", "-z", "--stage").matchAll(/100\d+ \w+ 0\t([^\0]+)/g)].map(([, file = ""]) => file);
  const documents = files.filter((file) => file.endsWith(".md"));
  const links = new Map(documents.map((file) => [file, 0]));
  for (const file of documents)
    for (const [, target = ""] of read(file).matchAll(/\]\(([^\s()#:]+\.md)/g)) {
      const to = path.posix.join(path.posix.dirname(file), target);
      const count = links.get(to);
      if (count !== undefined && to !== file) links.set(to, count + 1);
    }
  const [linked, count] = [...links].sort(([, a], [, b]) => b - a)[0] ?? [];
  const code = files.find(
    (file) => roleOf(file) === "source" && /^(?!\.).*\.(?!json|ya?ml)\w+$/.test(file) && NUMBER.test(read(file)),
  );
  if (!linked || !count || !code)
    throw new Error("The repository needs a document that another links to, and code that sets a number.");
  return {
    documents,
    code,
    linked,
    editCode() {
      fs.writeFileSync(
        path.join(root, code),
        read(code).replace(NUMBER, (number) => String(Number(number) + 1)),
      );
      git("add", "--update");
    },
    renameDocument: () => git("mv", "--", linked, linked.replace(/\.md$/, "-renamed.md")),
  };
}

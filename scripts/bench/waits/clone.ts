import { roleOf } from "@fieldwork/drift/tree/roles";
import { $, fs, path } from "zx";
import { output, standAlone } from "../../project.ts";
import { fieldworkWith, type Launched, launch } from "../launch.ts";

const NUMBER = /(?<=\w ?[=:] )\d+(?=[,;]?$)/m;

/** A page with one link for each way of settling, to a page that keeps moving. It gives every answer something to be checked by. */
export const GUIDE = "lighthouse/guide.md";
export const PATTERN = "review-a-change";
const GUIDE_TEXT = `# Lighthouse

The keeper trims the wick of the lamp.

${["Oil", "Fog", "Tides"].map((topic) => `${topic}: see [the rota](rota-0.md).`).join("\n\n")}
`;

let asked = 0;
/** No text is asked twice, since the model's answers are cached. The guide answers the question, and `PATTERN` fits the task. */
export const question = (): string => `who trims the wick of the lighthouse lamp on day ${++asked}`;
export const task = (): string => `review pull request ${++asked}`;

/** A throwaway clone of a repository, and the changes that people make in it. */
export class Clone {
  #moves = 0;

  private constructor(
    readonly root: string,
    readonly env: Record<string, string>,
  ) {}

  static async of(source: string, root: string, env: Record<string, string>): Promise<Clone> {
    output(".", "git", "clone", "-q", "--", source, root);
    await standAlone(root);
    const clone = new Clone(root, env);
    // The checkers know links to the repository's own files by this address, and remark-validate-links wants one.
    const origin = await $({ cwd: source, nothrow: true })`git config remote.origin.url`;
    if (origin.ok) clone.git("remote", "set-url", "origin", origin.stdout.trim());
    return clone;
  }

  git(...args: string[]): string {
    return output(this.root, "git", ...args);
  }

  /** Exit code 1 says that there are findings. */
  fieldwork(...args: string[]): Promise<Launched> {
    return launch(this.root, fieldworkWith(...args), { env: this.env, exitCodes: [0, 1] });
  }

  /** The tracked files that are not symlinks. */
  files(): string[] {
    return [...this.git("ls-files", "-z", "--stage").matchAll(/100\d+ \w+ 0\t([^\0]+)/g)].map(([, file = ""]) => file);
  }

  /** Sets it up as the tutorial does, with a remote beside it that is called `beside`. */
  async connect(): Promise<void> {
    fs.outputFileSync(path.join(this.root, GUIDE), GUIDE_TEXT);
    fs.outputFileSync(path.join(this.root, this.#rota), "# Rota\n\nOne week each.\n");
    this.commit();
    for (const command of ["init", "mount . --as prose", "pattern import --starter", "hooks install", "setup claude"])
      await launch(this.root, fieldworkWith(...command.split(" ")), { env: this.env });
    this.commit();
    this.git("clone", "-q", "--bare", "--shared", ".", `${this.root}.git`);
    this.git("remote", "add", "beside", `${this.root}.git`);
    this.git("fetch", "-q", "beside");
    await this.fieldwork("drift");
  }

  /** Does now what a search would start in the background. It is not timed, so it may use the native runtime. */
  async embed(): Promise<void> {
    if (this.env.FIELDWORK_MODEL !== "lexical") await launch(this.root, fieldworkWith("embed"));
  }

  /** Commits everything, with no hook. */
  commit(): void {
    this.git("add", "--all");
    this.git("commit", "-qnm", "Go on with the work");
  }

  /** The first file of code that sets a number. */
  code(): string {
    const isCode = (file: string): boolean => roleOf(file) === "source" && /^(?!\.).*\.(?!json|ya?ml)\w+$/.test(file);
    const files = this.files().filter(isCode);
    const found = files
      .map((file) => path.join(this.root, file))
      .find((file) => NUMBER.test(fs.readFileSync(file, "utf8")));
    if (!found) throw new Error("The repository needs code that sets a number.");
    return found;
  }

  /** Gives that number a value that it has not had, so that no earlier answer fits. */
  editCode(): void {
    const file = this.code();
    fs.writeFileSync(
      file,
      fs.readFileSync(file, "utf8").replace(NUMBER, (number: string) => String(Number(number) + 1)),
    );
  }

  /** Stages a new name for the page that the guide links to, and returns it. A fix of those links must hold it. */
  breakLinks(): string {
    const [from, guide] = [this.#rota, path.join(this.root, GUIDE)];
    const linked = GUIDE_TEXT.replaceAll("rota-0.md", path.basename(from));
    if (fs.readFileSync(guide, "utf8") !== linked) {
      fs.writeFileSync(guide, linked);
      this.git("commit", "-qnm", "Mend the guide", GUIDE);
    }
    this.#moves++;
    this.git("mv", from, this.#rota);
    return `(${path.basename(this.#rota)})`;
  }

  get #rota(): string {
    return `lighthouse/rota-${this.#moves}.md`;
  }
}

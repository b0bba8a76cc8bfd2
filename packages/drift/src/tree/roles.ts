import { isDocument } from "@fieldwork/core";

/** What a file is to the detectors. Only `source` and documents can make a line untrue; a `test` can show it still holds. */
export type FileRole = "document" | "source" | "test" | "other";

export const VENDOR_FOLDERS = [
  "node_modules",
  "vendor",
  "vendored",
  "_vendor",
  "third_party",
  "third-party",
  ".yarn",
  "Pods",
  "site-packages",
];
export const TEST_FOLDERS = [
  "test",
  "tests",
  "__tests__",
  "testdata",
  "fixtures",
  "__fixtures__",
  "e2e",
  "__snapshots__",
  "snapshots",
];
export const TEST_FILES = ["*.test.*", "*.spec.*", "*_test.*", "*_spec.*", "test_*.py", "*.test-d.ts"];
/** Files that tools write, so a change to one is no decision of anybody's. */
export const GENERATED_FILES = [
  "*.lock",
  "*.lockb",
  "*-lock.json",
  "*-lock.yaml",
  "go.sum",
  "*.min.*",
  "*.map",
  "*.snap",
  "*.svg",
  "*.po",
  "*.pb.go",
  "*.csv",
  "*.ipynb",
];

const folders = (names: string[]): RegExp => new RegExp(`(?:^|/)(?:${names.join("|").replaceAll(".", "\\.")})/`);
const files = (globs: string[]): RegExp =>
  new RegExp(
    globs
      .map(
        (glob) =>
          `${glob.startsWith("*") ? "" : "(?:^|/)"}${glob.replace(/^\*/, "").replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`,
      )
      .join("|"),
  );

const [VENDORED, TESTS, TEST_FILE, MADE] = [
  folders(VENDOR_FOLDERS),
  folders(TEST_FOLDERS),
  files(TEST_FILES),
  files(GENERATED_FILES),
];
const NOT_CODE =
  /\.(?:png|jpe?g|gif|webp|avif|ico|icns|bmp|pdf|woff2?|[ot]tf|eot|mp[34]|mov|webm|wav|zip|t?gz|jar|wasm|exe|dll|so|dylib|bin|rst|adoc|docx|xlsx|pptx)$|(?:^|\/)(?:change(?:log|s)|history|news|licen[sc]e|notice|authors)(?:\.txt)?$/i;

export const isVendored = (path: string): boolean => VENDORED.test(path);
export const isInTests = (path: string): boolean => TESTS.test(path);

export function roleOf(path: string): FileRole {
  if (isVendored(path) || MADE.test(path) || NOT_CODE.test(path)) return "other";
  if (isDocument(path)) return "document";
  return isInTests(path) || TEST_FILE.test(path) ? "test" : "source";
}

/** Code that shows how the product is used. Its names and settings are not the product's. */
export const isSample = (path: string): boolean =>
  /(?:^|\/)_?(?:examples?|samples?|demos?|bench(?:es|marks?)?|playgrounds?|docs?|docs_src|website|site|www)\//.test(
    path,
  );

/** A document that is itself an example, such as a sample of output, and not one that describes an example. */
export const isSpecimen = (path: string): boolean =>
  /(?:^|\/)(?:examples?|samples?)\/(?:.*\/)?(?!readme)[^/]*$/i.test(path);

/** A page for those who work on the repository. It is about this code, where a manual is also about the reader's and other people's. */
export const isForContributors = (path: string): boolean =>
  /(?:agents|claude|gemini|contributing|instructions|architecture|internals|design|develop\w*)\.md$|rules(?:$|\/)|\.mdc$/i.test(
    path,
  );

import { describe, expect, test } from "vitest";
import { detectIn, found, TIME_PASSES } from "../testing/story.ts";

const scripts = (names) => `${JSON.stringify({ name: "shop", bin: { shop: "cli.js" }, scripts: names }, null, 2)}\n`;

describe("paths", () => {
  test("in spans and commands", () => {
    const start = {
      "a.md": "See `src/db.ts`.\n\n```sh\nnode ./tools/seed.js --all\n```\n",
      "src/db.ts": "",
      "tools/seed.js": "",
    };
    expect(found(start, { "src/db.ts": { to: "lib/store.ts" }, "tools/seed.js": null }, ...TIME_PASSES)).toEqual([
      "a.md:1 src/db.ts → See `lib/store.ts`.",
      "a.md:4 ./tools/seed.js",
    ]);
  });

  test("in a drawn tree, where a folder that is gone speaks for its files", () => {
    const drawing =
      "```\nshop/\n├── src/\n│   ├── db.ts   # storage\n│   └── app.ts\n├── web/\n│   └── a.css\n└── jobs/\n    └── mail.ts\n```\n";
    const start = { "a.md": drawing, "src/db.ts": "", "src/app.ts": "", "web/a.css": "", "jobs/mail.ts": "" };
    expect(found(start, { "src/db.ts": { to: "src/store.ts" }, "jobs/mail.ts": null })).toEqual([
      "a.md:4 db.ts → │   ├── store.ts   # storage",
      "a.md:8 jobs/",
    ]);
  });

  test("that never existed, only where the text is plainly about this repository", () => {
    const files = { "src/a.ts": "" };
    expect(found({ ...files, "a.md": "Run `node src/scripts/tidy.ts` first." })).toEqual([
      "a.md:1 src/scripts/tidy.ts",
    ]);
    expect(found({ ...files, "a.md": "Put it in `src/routes/home.ts`." })).toEqual([]);
  });

  test("not one that the reader makes, or that the code does", () => {
    const start = { "conf/local.yml": "" };
    expect(found({ ...start, "a.md": "Edit `conf/local.yml`." }, { "conf/local.yml": null })).toHaveLength(1);
    expect(found({ ...start, "a.md": "Create a file `conf/local.yml`." }, { "conf/local.yml": null })).toEqual([]);
    expect(
      found(
        { ...start, "a.md": "Edit `conf/local.yml`.", "init.js": 'write("conf/local.yml")' },
        { "conf/local.yml": null },
      ),
    ).toEqual([]);
  });
});

describe("commands", () => {
  test("a script that was renamed, and one that was removed", () => {
    const start = {
      "AGENTS.md": "Use `npm run check`, `yarn e2e` and `pnpm install`.",
      "package.json": scripts({ check: "vitest run", lint: "biome", e2e: "cypress" }),
    };
    const { findings } = detectIn(start, [
      { "package.json": scripts({ verify: "vitest run", lint: "biome" }) },
      ...TIME_PASSES,
    ]);
    expect(findings).toMatchObject([
      {
        quote: "check",
        since: "c1",
        fix: {
          text: "Use `npm run verify`, `yarn e2e` and `pnpm install`.",
          subject: "Update the check script's name in AGENTS.md",
        },
      },
      { quote: "e2e" },
    ]);
    expect(findings[1].fix).toBeUndefined();
  });

  test("a script that never existed, only in a file for contributors", () => {
    expect(found({ "CONTRIBUTING.md": "`npm run tidy`", "package.json": scripts({}) })).toEqual([
      "CONTRIBUTING.md:1 tidy",
    ]);
    expect(found({ "README.md": "`npm run tidy`", "package.json": scripts({}) })).toEqual([]);
  });

  test("not a subcommand that is only declared in another way", () => {
    const start = {
      "a.md": "`shop dump-all`",
      "Cargo.toml": 'name = "shop"\n',
      "cli.rs": 'Command::new("dump-all")\n',
    };
    expect(found(start, { "cli.rs": "enum Sub {\n    Other,\n}\n" })).toEqual(["a.md:1 dump-all"]);
    expect(found(start, { "cli.rs": "enum Sub {\n    DumpAll,\n}\n" })).toEqual([]);
  });

  test("a make target", () => {
    const start = { "a.md": "`make docs` and make docs better", Makefile: "docs: src\n\tmkdocs build\n" };
    expect(found(start, { Makefile: "site: src\n\tmkdocs build\n" }, ...TIME_PASSES)).toEqual([
      "a.md:1 docs → `make site` and make docs better",
    ]);
  });

  test("a task of a Taskfile, unless an alias keeps its name", () => {
    const tasks = (head) => ({
      "Taskfile.yml": `version: "3"\ntasks:\n  ${head}\n    cmds:\n      - docker pull app\n`,
    });
    const start = { "a.md": "Run `task image:pull`.", ...tasks("image:pull:") };
    expect(found(start, tasks("image:fetch:"), ...TIME_PASSES)).toEqual(["a.md:1 image:pull"]);
    expect(found(start, tasks("image:fetch:\n    aliases: [image:pull]"), ...TIME_PASSES)).toEqual([]);
  });

  test.each([
    ["Taskfile.docs.yml", "tasks:\n  build:\n    cmd: mkdocs\n", []],
    ["tasks/site.yaml", "tasks:\n    docs:build:\n        cmd: mkdocs\n", []],
    ["Taskfile.yml", "tasks:\n  site:\n    aliases:\n      - docs:build\n", []],
    ["Taskfile.yml", 'tasks:\n  "docs:*":\n    cmd: mkdocs\n', []],
    ["Taskfile.yml", "tasks:\n  build:\n    cmd: npm run docs:build\n", ["a.md:1 docs:build"]],
  ])("a task that may live on in %s: %j", (path, text, findings) => {
    const start = { "a.md": "Run `task docs:build`.", "Taskfile.yml": "tasks:\n  docs:build:\n    cmd: mkdocs\n" };
    expect(found(start, { "Taskfile.yml": "tasks:\n", [path]: text }, ...TIME_PASSES)).toEqual(findings);
  });

  test.each([
    ["`npm run bundle --workspace site`", []],
    ["```sh\ncd ../web\nnpm run bundle\n```", []],
    ["`npm run bundle`", ["api/README.md:1 bundle → `npm run compile`"]],
  ])("a package's script, unless its page may mean another package's: %j", (page, findings) => {
    const before = scripts({ bundle: "tsc" });
    const start = { "api/README.md": page, "api/package.json": before, "web/package.json": before };
    expect(found(start, { "api/package.json": scripts({ compile: "tsc" }) }, ...TIME_PASSES)).toEqual(findings);
  });

  test("a subcommand and a flag, but not another program's", () => {
    const start = {
      "a.md": "```sh\nshop purge --dry-run\ngit clean --dry-run\n```\n",
      "package.json": scripts({}),
      "cli.js": 'program.command("purge")\n\n  .option("--dry-run", "only show")\n',
    };
    expect(
      found(start, { "cli.js": 'program.command("clear")\n\n  .option("--preview", "only show")\n' }, ...TIME_PASSES),
    ).toEqual(["a.md:2 purge → shop clear --preview", "a.md:2 --dry-run → shop clear --preview"]);
  });
});

describe("names", () => {
  const start = { "a.md": "Call `loadUserCart()` first.", "src/cart.ts": "export function loadUserCart() {\n}\n" };

  test("follows renames to today's name", () => {
    const renames = ["readUserCart", "readCart"].map((name) => ({ "src/cart.ts": `export function ${name}() {\n}\n` }));
    expect(found(start, ...renames, ...TIME_PASSES)).toEqual(["a.md:1 loadUserCart → Call `readCart()` first."]);
  });

  test("holds a removed name against a line only if the line is older, and the name is nowhere in the code", () => {
    expect(found(start, { "src/cart.ts": "" }, ...TIME_PASSES)).toEqual(["a.md:1 loadUserCart"]);
    expect(found(start, { "src/cart.ts": "", "src/b.ts": "api.loadUserCart()" })).toEqual([]);
    expect(found({ ...start, "a.md": "" }, { "src/cart.ts": "" }, { "a.md": start["a.md"] })).toEqual([]);
    expect(found(start, { "src/cart.ts": "" }, { "a.md": "Always call `loadUserCart()` first." })).toHaveLength(1);
  });

  test("a name that people go on writing has only moved out", () => {
    expect(
      found(start, { "src/cart.ts": "" }, { "b.md": "Import `loadUserCart` from the plugin." }, ...TIME_PASSES),
    ).toEqual([]);
  });

  test("long after a whole file has left, only a page about our own code is held to its names", () => {
    const files = {
      "install.py": 'os.getenv("SHOP_PREVIEW")\n',
      "docs/setup.md": "Set `SHOP_PREVIEW`.",
      "AGENTS.md": "Mind `SHOP_PREVIEW`.",
    };
    expect(found(files, { "install.py": null })).toHaveLength(2);
    expect(found(files, { "install.py": null }, ...TIME_PASSES)).toEqual(["AGENTS.md:1 SHOP_PREVIEW"]);
  });

  test("a hundred commits on, a manual is no longer held to a removal, and a README still is", () => {
    const files = { "docs/api.md": start["a.md"], "README.md": start["a.md"], "src/cart.ts": start["src/cart.ts"] };
    const later = (count) => Array.from({ length: count }, (_, at) => ({ "counter.txt": `${at}\n` }));
    expect(found(files, { "src/cart.ts": "" }, ...later(90))).toHaveLength(2);
    expect(found(files, { "src/cart.ts": "" }, ...later(110))).toEqual(["README.md:1 loadUserCart"]);
  });

  test("a library's name that the code stopped calling is not gone", () => {
    expect(found({ "a.md": "`setImmediate` helps.", "a.js": "setImmediate(run);\n" }, { "a.js": "run();\n" })).toEqual(
      [],
    );
  });

  test("a slip of one letter, but not a plural", () => {
    const code = { "a.ts": "export interface RegisterOptions {}\n" };
    expect(found({ ...code, "a.md": "`RegistrOptions`" })).toEqual(["a.md:1 RegistrOptions → `RegisterOptions`"]);
    expect(found({ ...code, "a.md": "`RegisterOption`" })).toEqual([]);
  });
});

test.each([
  ["`make backup`", "Makefile", "backup:\n\tpg_dump app\n", "wipe:\n\tdropdb app\n"],
  ["`get_user(id)`", "a.py", "def get_user(id):\n    return db.find(id)\n", "def drop_user(id):\n    db.drop(id)\n"],
  ["`--with-cache`", "a.js", 'cli.option("--with-cache", "cache")\n', 'cli.option("--skip-cache", "do not cache")\n'],
])("another thing in the place of %s is no new name for it", (text, file, before, after) => {
  expect(found({ "README.md": text, [file]: before }, { [file]: after })).toEqual([expect.not.stringContaining("→")]);
});

test("a package's page is held to that package's scripts and defaults", () => {
  const files = (name, script, timeout) => ({
    [`${name}/package.json`]: scripts({ [script]: "vitest" }),
    [`${name}/a.js`]: `const DEFAULT_TIMEOUT = ${timeout};\n`,
  });
  const page = "Run `npm run test:unit`.\n\nThe default timeout is 3000 ms.\n";
  const start = {
    ...files("api", "test:unit", 3000),
    ...files("web", "test:unit", 3000),
    "api/README.md": page,
    "web/README.md": page,
  };
  expect(found(start, files("api", "test:fast", 9000))).toEqual([
    "api/README.md:1 test:unit → Run `npm run test:fast`.",
    "api/README.md:3 3000 → The default timeout is 9000 ms.",
  ]);
});

test("a page at the top is held to the top's scripts, unless it may mean another package", () => {
  const run = "Run `npm run bundle`.\n";
  const start = {
    "package.json": scripts({ bundle: "tsc -b" }),
    "web/package.json": JSON.stringify({ name: "@acme/site", scripts: { bundle: "vite" } }, null, 2),
    "README.md": `${run}\nOr run \`npm run bundle -ws\`.\n`,
    "HACKING.md": `## Site\n\nGo to \`web/\`.\n\n### Build\n\n${run}`,
    "AGENTS.md": `Go to the site package.\n\n${run}`,
    "docs/front.md": run,
  };
  expect(found(start, { "package.json": scripts({ compile: "tsc -b" }) })).toEqual([
    "README.md:1 bundle → Run `npm run compile`.",
  ]);
});

test.each([
  ["See [it](a.md#loadusercart).", "a.md:1 loadUserCart"],
  ["See [it](a.md#other).", "a.md:1 loadUserCart → # `readUserCart()`"],
])("a heading gets no fix that would break a link to it: %s", (link, finding) => {
  const start = {
    "a.md": "# `loadUserCart()`\n\n## Other\n",
    "b.md": link,
    "src/cart.ts": "export function loadUserCart() {\n}\n",
  };
  expect(found(start, { "src/cart.ts": "export function readUserCart() {\n}\n" })).toEqual([finding]);
});

test.each([
  ["`loadUserCart()`\n---\n", "[x](a.md#loadusercart)", ["a.md:1 loadUserCart"]],
  [
    "# `loadUserCart()`\n# `loadUserCart()`\n",
    "[x](a.md#loadusercart-1)",
    ["a.md:1 loadUserCart", "a.md:2 loadUserCart"],
  ],
])("nor does one that is underlined or repeated: %j", (page, link, findings) => {
  const start = { "a.md": page, "b.md": link, "src/cart.ts": "export function loadUserCart() {\n}\n" };
  expect(found(start, { "src/cart.ts": "export function readUserCart() {\n}\n" })).toEqual(findings);
});

describe("values", () => {
  test("a word that changed in other paths is left in a path that still exists", () => {
    const guide = (folder) => `See \`packages/${folder}/src/a.ts\`.\n\nRun \`packages/${folder}/src/b.ts\`.\n`;
    const start = {
      "packages/shop/src/a.ts": "",
      "packages/shop/src/b.ts": "",
      "packages/shop/src/c.ts": "",
      "guide.md": guide("shop"),
      "README.md": "Start at `packages/shop/src/c.ts`.\n",
    };
    const split = {
      "packages/shop/src/a.ts": { to: "packages/till/src/a.ts" },
      "packages/shop/src/b.ts": { to: "packages/till/src/b.ts" },
      "guide.md": guide("till"),
    };
    expect(found(start, split)).toEqual([]);
    expect(found(start, { ...split, "packages/shop/src/c.ts": { to: "packages/till/src/c.ts" } })).toHaveLength(1);
  });

  test.each([
    'cli.option("-p, --port <n>", "the port", 80);',
    '@click.option("--port", default=80)',
    'var port = flag.Int("port", 80, "the port")',
  ])("the default in %s", (line) => {
    expect(
      found(
        { "a.md": "`--port` defaults to 80.", "cli.src": line },
        { "cli.src": line.replace("80", "81") },
        ...TIME_PASSES,
      ),
    ).toEqual(["a.md:1 80 → `--port` defaults to 81."]);
  });

  test("not a figure in a line that has a name's words only by chance", () => {
    const page =
      "The wait time defaults to 300.\n\nThe time for a load balancer to drain, and then wait, defaults to 300.\n";
    const start = { "a.md": page, "a.js": "const WAIT_TIME = 300;\n" };
    expect(found(start, { "a.js": "const WAIT_TIME = 600;\n" })).toEqual([
      "a.md:1 300 → The wait time defaults to 600.",
    ]);
  });

  test("not a single digit beside a plain word", () => {
    const start = {
      "a.md": "By default, 6 of the notes are shown.\n\n`notes` defaults to 6.\n",
      "a.js": "const MOST = { notes: 6 };\n",
    };
    expect(found(start, { "a.js": "const MOST = { notes: 4 };\n" })).toEqual(["a.md:3 6 → `notes` defaults to 4."]);
  });

  test("not a figure of another variant, or of somebody else", () => {
    const scale = (count) => `Scale the service to ${count} replicas before the rollout.\n`;
    expect(found({ "staging.md": scale(2), "deploy.md": scale(2) }, { "staging.md": scale(4) })).toHaveLength(1);
    expect(found({ "staging.md": scale(2), "production.md": scale(2) }, { "staging.md": scale(4) })).toEqual([]);
    const leave = (who, days) => `${who} get ${days} days of paid holiday a year.\n`;
    expect(
      found({ "a.md": leave("UK staff", 25), "b.md": leave("Contractors", 25) }, { "a.md": leave("UK staff", 28) }),
    ).toEqual([]);
  });

  test("not an element of a page's HTML", () => {
    const card = (tag, title) => `<${tag} class="card-title">${title}</${tag}>\n`;
    const start = { "a.md": card("h3", "Prices") + card("h3", "Plans"), "b.md": card("h3", "Support") };
    expect(found(start, { "a.md": card("h4", "Prices") + card("h4", "Plans") })).toEqual([]);
  });

  test("a default, in a line that names the setting", () => {
    const start = {
      "a.md": "`retry_limit` defaults to 30.\n\nWe have 30 shops.\n\n```py\nShop(retry_limit=30)\n```\n",
      "shop.py": "DEFAULT_RETRY_LIMIT = 30\n",
    };
    expect(
      found(
        start,
        { "shop.py": "DEFAULT_RETRY_LIMIT = 45\n" },
        { "shop.py": "DEFAULT_RETRY_LIMIT = 60\n" },
        ...TIME_PASSES,
      ),
    ).toEqual(["a.md:1 30 → `retry_limit` defaults to 60."]);
    expect(found(start, { "shop.py": "DEFAULT_RETRY_LIMIT = 45\n" }, { "shop.py": start["shop.py"] })).toEqual([]);
  });

  test("versions against the manifests", () => {
    const manifest = (node, typescript) =>
      `{\n  "engines": {\n    "node": ">=${node}"\n  },\n  "devDependencies": {\n    "typescript": "${typescript}"\n  }\n}\n`;
    const start = {
      "README.md":
        "Requires Node.js 18+.\n\nBuilt with TypeScript 5.\n\nNeeds TypeScript 5 or later.\n\nOn Node 18, streams differ.\n\nNode 18 has a bug.\n",
      "package.json": manifest(18, "5.1.0"),
    };
    expect(found(start, { "package.json": manifest(18, "5.9.2") })).toEqual([]);
    expect(found(start, { "package.json": manifest(22, "7.0.2") }, ...TIME_PASSES)).toEqual([
      "README.md:1 18 → Requires Node.js 22+.",
      "README.md:3 5 → Built with TypeScript 7.",
    ]);
  });

  test("a figure that another note changed, but not a rewording or another thing's figure", () => {
    const start = {
      "a.md": "Audit logs are kept for 90 days in cold storage.\n",
      "b.md": "Note that audit logs are kept for 90 days in cold storage, always.\n",
      "c.md": "Trials last 90 days.\n",
    };
    const change = { "a.md": "Audit logs are kept for 30 days in cold storage.\n" };
    const expected = ["b.md:1 90 → Note that audit logs are kept for 30 days in cold storage, always."];
    expect(found(start, change)).toEqual(expected);
    expect(found(start, change, ...TIME_PASSES)).toEqual(expected);
    expect(found(start, { "a.md": "Audit logs are retained for 90 days in cold storage.\n" })).toEqual([]);
  });

  test("a term that a commit replaced throughout, but not a local variable", () => {
    const start = {
      "a.md": "Read `.protocol` for that.\n\n```py\nparts.append(1)\n```\n",
      "a.py": "x = r.protocol\n\ny = s.protocol\n\nparts.append(2)\n",
      "b.py": "parts = []\n",
    };
    expect(found(start, { "a.py": "x = r.http_version\n\ny = s.http_version\n\nbuilt.append(2)\n" })).toEqual([
      "a.md:1 protocol → Read `.http_version` for that.",
    ]);
  });
});

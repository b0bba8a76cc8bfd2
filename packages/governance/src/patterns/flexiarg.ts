import { lineOf, listOf } from "./pattern.ts";

/** One argument of a flexiarg file: `@` headers, a `!` conclusion, and `+` parts that may nest. */
export interface Flexiarg {
  /** As written, such as `ops/small-batches`. */
  id: string;
  title: string;
  keywords: string[];
  conclusion: string;
  /** The situation that it is for. */
  when: string;
  /** All of it, as markdown. */
  text: string;
}

const OPENING = /^(?=@(?:flexiarg|multiarg|arg)\s)/m;
const HEADER = /^@([\w-]+)\s*(.*)$/s;
const PART = /^\s*([!+])\s*([\p{L}][\p{L}\p{N} /()'_-]{0,60}):\s*(.*)$/su;

function readOne(source: string): Flexiarg | undefined {
  const headers: [key: string, value: string][] = [];
  const parts: { mark: string; label: string; lines: string[] }[] = [];
  for (const line of source.split("\n").filter((each) => !/^\s*;;/.test(each))) {
    const [, key, value = ""] = HEADER.exec(line) ?? [];
    const [, mark, label = "", rest = ""] = PART.exec(line) ?? [];
    const header = headers.at(-1);
    if (key) headers.push([key.toLowerCase(), value.replace(/\s;;.*/, "").trim()]);
    else if (mark) parts.push({ mark, label: label.trim().toLowerCase(), lines: [rest] });
    else if (parts.length > 0) parts.at(-1)?.lines.push(line.trim());
    else if (header && line.trim() !== "") header[1] += `${header[1] && " "}${lineOf(line)}`;
  }
  const conclusion = parts.find(({ mark }) => mark === "!");
  if (!conclusion || lineOf(conclusion.lines) === "") return undefined;
  const header = (...keys: string[]): string => headers.find(([key]) => keys.includes(key))?.[1] ?? "";
  const sections = parts
    .filter((part) => part !== conclusion)
    .map(({ label, lines }) => {
      const heading = label.charAt(0).toUpperCase() + label.slice(1);
      return `## ${heading}\n\n${lines.join("\n").trim()}`.trim();
    });
  const title = header("title");
  const notes = headers.filter(([key]) => !/^(?:flexiarg|multiarg|arg|title|keywords)$/.test(key));
  return {
    id: header("flexiarg", "arg", "multiarg"),
    title,
    keywords: listOf(header("keywords").replace(/^\[|\]$/g, "")),
    conclusion: lineOf(conclusion.lines),
    when: lineOf(parts.find(({ label }) => label === "if")?.lines),
    text: [
      title && `# ${title}`,
      conclusion.lines.join("\n").trim(),
      ...sections,
      notes.length > 0 && `## Notes\n\n${notes.map(([key, value]) => `- ${key}: ${value}`).join("\n")}`,
    ]
      .filter(Boolean)
      .join("\n\n"),
  };
}

/** The arguments in a file that have a conclusion. */
export function readFlexiargs(source: string): Flexiarg[] {
  return source.split(OPENING).flatMap((each) => readOne(each) ?? []);
}

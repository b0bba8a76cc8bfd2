/** Flattens and truncates users' text to one line, so that it cannot forge a commit trailer. */
export function oneLine(text: string, length: number): string {
  const line = [
    ...text
      .slice(0, 4 * length)
      .replace(/[\p{Cc}\p{Cs}\s]+/gu, " ")
      .trim(),
  ];
  return line.length > length ? `${line.slice(0, length - 1).join("")}…` : line.join("");
}

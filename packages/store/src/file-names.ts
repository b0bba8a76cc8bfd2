const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** The reason why a name is not a valid file or folder name on every system. Undefined if it is valid. */
export function unportable(name: string): string | undefined {
  if (name === "") return "a name must not be empty";
  if (/^[._]/.test(name) || name === "node_modules")
    return "names that start with a dot or an underscore are not read as notes";
  if (/[<>:"/\\|?*\p{Cc}]|[. ]$|^ /u.test(name) || DEVICE.test(name)) return "Windows cannot store that name";
  return Buffer.byteLength(name) > 200 ? "the name is too long" : undefined;
}

/** Replaces whatever Windows cannot store in an imported file or folder name. */
export function portable(name: string): string {
  const replaced = name.replace(/[<>:"\\|?*\p{Cc}]|[. ]$|^ /gu, "-");
  return DEVICE.test(replaced) ? `note-${replaced}` : replaced;
}

/** The first words of a title, as part of a file name that every system can store. */
export function slug(title: string, length = 48): string {
  const words =
    title
      .slice(0, 500)
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const whole = [...words.join("-")];
  const cut =
    whole.length > length
      ? whole
          .slice(0, length + 1)
          .join("")
          .replace(/-[^-]*$/, "")
      : whole.join("");
  return cut === "" || DEVICE.test(cut) ? `note${cut && `-${cut}`}` : cut;
}

/** The spellings of a boolean that are accepted besides YAML's `true` and `false`. */
export const FLAG_WORDS = ["True", "TRUE", "yes", "Yes", "YES", "False", "FALSE", "no", "No", "NO"] as const;

export const isSet = (flag: boolean | (typeof FLAG_WORDS)[number]): boolean => /^[ty]/i.test(String(flag));

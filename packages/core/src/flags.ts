/** How people type a flag, beside the `true` and `false` that the YAML reader knows. */
export const FLAG_WORDS = ["True", "TRUE", "yes", "Yes", "YES", "False", "FALSE", "no", "No", "NO"] as const;

export const isSet = (flag: boolean | (typeof FLAG_WORDS)[number]): boolean => /^[ty]/i.test(String(flag));

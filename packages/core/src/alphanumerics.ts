/** Each run of letters and digits, as written. To compare what texts mean, use the words of `@fieldwork/text`. */
export const alphanumerics = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

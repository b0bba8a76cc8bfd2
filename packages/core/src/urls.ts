/** The text, less the user and password of each URL in it. */
export const withoutCredentials = (text: string): string => text.replace(/(?<=:\/\/)[^/\s]*@/g, "");

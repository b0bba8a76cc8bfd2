/** Removes the user and password from each URL in a text. */
export const withoutCredentials = (text: string): string => text.replace(/(?<=:\/\/)[^/\s]*@/g, "");

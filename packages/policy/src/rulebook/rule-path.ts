/** Whether a path lies where the policies and the agents do. */
export const isRulePath = (path: string): boolean => /^(?:policies|fields\/agents)\//.test(path);

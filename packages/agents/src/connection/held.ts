import { inWorkspace, type Workspace } from "@fieldwork/workspace/workspace";

export interface Held {
  workspace: Workspace;
  release(): Promise<void>;
}

/** Opens the workspace for longer than one call. */
export function holdWorkspace(cwd: string): Promise<Held> {
  return new Promise((resolve, reject) => {
    const closed: Promise<void> = inWorkspace(
      cwd,
      (workspace) =>
        new Promise<void>((end) => {
          const release = (): Promise<void> => {
            end();
            return closed;
          };
          resolve({ workspace, release });
        }),
    ).catch(reject);
  });
}

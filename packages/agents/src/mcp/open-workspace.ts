import { inWorkspace, type Workspace } from "@fieldwork/workspace/workspace";

export interface OpenWorkspace {
  workspace: Workspace;
  release(): Promise<void>;
}

/** Opens the workspace for longer than one call. */
export function openWorkspace(cwd: string): Promise<OpenWorkspace> {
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

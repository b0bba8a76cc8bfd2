import { type Client, FieldworkError } from "@fieldwork/client";

/** Whether the edit was made. A line that has changed or is out of bounds is logged, since the other edits are still wanted. */
export async function tryEdit(client: Pick<Client, "edit">, edit: Parameters<Client["edit"]>[0]): Promise<boolean> {
  try {
    return !(await client.edit(edit)).skipped;
  } catch (error) {
    if (!(error instanceof FieldworkError && /_VIOLATION$|^VALIDATION_ERROR$/.test(error.code))) throw error;
    console.error(error.message);
    return false;
  }
}

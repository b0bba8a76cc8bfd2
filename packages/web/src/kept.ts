import { useReducer } from "preact/hooks";

/** A person's choice or half-typed text, which outlives a reload, a closed dialog and the server. "" forgets it. */
export function useKept(name: string): [kept: string, keep: (value: string) => void] {
  const key = `fieldwork-kept ${name}`;
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const keep = (value: string): void => {
    if (value === "") localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    redraw();
  };
  return [localStorage.getItem(key) ?? "", keep];
}

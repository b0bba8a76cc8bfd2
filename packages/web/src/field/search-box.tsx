import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useKeys } from "../hooks.ts";
import { linkWith, navigate, replaceQuery } from "../route.ts";

/** Keys come faster than this while a word is being typed. */
const REST_MS = 160;

/** A key changes nothing but the box. The address, and with it the page, follows once the typing rests. */
export function SearchBox({ text, onEnter }: { text: string; onEnter(typed: string): void }): JSX.Element {
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const sent = useRef("");
  const send = (q: string): void => {
    clearTimeout(timer.current);
    const isNew = sent.current === "";
    sent.current = q;
    // A whole search is one step for Back.
    if (isNew) navigate(linkWith({ q }));
    else replaceQuery({ q });
  };
  useLayoutEffect(() => {
    if (!box.current || text === sent.current) return;
    clearTimeout(timer.current);
    box.current.value = text;
    sent.current = text;
  }, [text]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  useKeys({ "/": () => box.current?.select() });
  return (
    <input
      ref={box}
      type="search"
      aria-label="Search"
      placeholder="Search the field"
      onInput={({ currentTarget: { value } }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => send(value), REST_MS);
      }}
      onKeyDown={({ key, isComposing, currentTarget }) => {
        if (key !== "Enter" || isComposing) return;
        currentTarget.blur();
        send(currentTarget.value);
        onEnter(currentTarget.value);
      }}
    />
  );
}

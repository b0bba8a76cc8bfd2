import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatTime } from "../format.ts";
import { useKeys, useRead } from "../hooks.ts";
import { linkWith, navigate, replaceQuery } from "../route.ts";

/** A drag passes many commits, so one is loaded only after the slider has rested on it this long. */
const REST_MS = 80;

/** One stop for each commit, and a last one for the working tree. */
export function Timeline({ at }: { at: string | undefined }): JSX.Element {
  const { data: moments = [] } = useRead("moments", {}, ["refs"]);
  const [dragged, setDragged] = useState<number>();
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  // One drag is one step for Back, wherever it rests on the way.
  const drag = useRef<{ hasMoved: boolean } | undefined>(undefined);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const found = at === undefined ? moments.length : moments.findIndex(({ commit }) => commit.startsWith(at));
  const position = dragged ?? found;
  const slide = (to: number, gesture = { hasMoved: false }): void => {
    const stop = Math.max(0, Math.min(moments.length, to));
    setDragged(stop);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      const values = { at: moments[stop]?.commit.slice(0, 12) };
      if (gesture.hasMoved) replaceQuery(values);
      else navigate(linkWith(values));
      gesture.hasMoved ||= values.at !== at;
      setDragged(undefined);
    }, REST_MS);
  };
  useKeys({ "[": () => slide(position - 1), "]": () => slide(position + 1) });
  const moment = moments[position];
  const [lead, rest] = moment
    ? [formatTime(moment.time), `${moment.subject} (${moment.author})`]
    : position < 0
      ? [at, "another line of history"]
      : ["Now", "the working tree"];
  return (
    <div class="timeline">
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={`${lead}: ${rest}`}
        max={moments.length}
        value={position}
        onPointerDown={() => {
          drag.current = { hasMoved: false };
        }}
        onKeyDown={() => {
          drag.current = undefined;
        }}
        onInput={(event) => slide(event.currentTarget.valueAsNumber, drag.current)}
      />
      <span>
        <strong>{lead}</strong> {rest}
      </span>
    </div>
  );
}

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { formatTime } from "../format.ts";
import { useKeys, useRead } from "../hooks.ts";
import { replaceQuery } from "../route.ts";

/** A drag passes many commits, so one is loaded only after the slider has rested on it this long. */
const REST_MS = 80;

/** One stop for each commit, and a last one for the working tree. */
export function Timeline({ at }: { at: string | undefined }): JSX.Element {
  const { data: moments = [] } = useRead("moments", {}, ["refs"]);
  const [dragged, setDragged] = useState<number>();
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const found = at === undefined ? moments.length : moments.findIndex(({ commit }) => commit.startsWith(at));
  const position = dragged ?? found;
  const slide = (to: number): void => {
    const stop = Math.max(0, Math.min(moments.length, to));
    setDragged(stop);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      if (location.hash.startsWith("#/field") || location.hash === "")
        replaceQuery({ at: moments[stop]?.commit.slice(0, 12) });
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
        onInput={(event) => slide(event.currentTarget.valueAsNumber)}
      />
      <span>
        <strong>{lead}</strong> {rest}
      </span>
    </div>
  );
}

import type { Point } from "./layout.ts";
import type { Palette } from "./palette.ts";

interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const [WIDTH, LINE_HEIGHT, GAP] = [124, 14, 4];

const overlap = (a: Box, b: Box): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Writes labels in the order in which they are offered, each where it covers nothing, and leaves out the rest. */
export class Labels {
  readonly #taken: Box[] = [];
  readonly #lines: Point[] = [];

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly palette: Palette,
    private readonly stage: { width: number; height: number },
  ) {}

  keepClear({ x, y }: Point, radius: number): void {
    this.#taken.push({ left: x - radius, top: y - radius, right: x + radius, bottom: y + radius });
  }

  /** A label avoids a line where it can. */
  avoid(from: Point, to: Point): void {
    for (let share = 0.1; share < 1; share += 0.1)
      this.#lines.push({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) });
  }

  /** A label that `insists` is written even where it covers something. */
  write(
    text: string,
    { x, y }: Point,
    radius: number,
    style: { colour: string; bold: boolean; insists: boolean },
  ): void {
    const context = this.context;
    context.font = `${style.bold ? 600 : 450} 11.5px ${this.palette.font}`;
    const lines = this.#wrap(text, style.insists ? 4 : 2);
    const width = Math.max(...lines.map((line) => context.measureText(line).width)) + 4;
    const height = lines.length * LINE_HEIGHT;
    const away = radius + GAP;
    const places = [
      [x - width / 2, y + away],
      [x - width / 2, y - away - height],
      [x + away, y - height / 2],
      [x - away - width, y - height / 2],
    ].map(([left = 0, top = 0]) => ({ left, top, right: left + width, bottom: top + height }));
    const fitting = places.filter(
      ({ left, top, right, bottom }) =>
        left >= 0 && top >= 0 && right <= this.stage.width && bottom <= this.stage.height,
    );
    const crossed = ({ left, top, right, bottom }: Box): number =>
      this.#lines.filter((point) => point.x > left && point.x < right && point.y > top && point.y < bottom).length;
    const free = fitting.filter((place) => !this.#taken.some((other) => overlap(place, other)));
    const [box] = (free.length === 0 && style.insists ? fitting : free).sort((a, b) => crossed(a) - crossed(b));
    if (!box) return;
    this.#taken.push(box);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5 });
    Object.assign(context, { strokeStyle: this.palette.background, fillStyle: style.colour });
    for (const [at, line] of lines.entries()) {
      const place = [box.left + width / 2, box.top + (at + 0.5) * LINE_HEIGHT] as const;
      context.strokeText(line, ...place);
      context.fillText(line, ...place);
    }
  }

  #wrap(text: string, most: number): string[] {
    const lines: string[] = [];
    for (const word of text.match(/\S{1,22}/gu) ?? [""]) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length > 0 && this.context.measureText(longer).width <= WIDTH) lines[lines.length - 1] = longer;
      else if (lines.length < most) lines.push(word);
      else return [...lines.slice(0, -1), `${lines.at(-1)}…`];
    }
    return lines;
  }
}

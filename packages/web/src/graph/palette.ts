import { memo } from "@fieldwork/core";

/** The page's own colours, which a canvas cannot take from CSS. */
export interface Palette {
  background: string;
  text: string;
  font: string;
  /** A colour mixed with the background. It is opaque, so that overlapping strokes do not darken. */
  tint(colour: string, strength: number): string;
}

function channelsOf(colour: string): number[] {
  const hex = /^#(..)(..)(..)$/.exec(colour)?.slice(1);
  return hex?.map((pair) => Number.parseInt(pair, 16)) ?? (colour.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
}

export function paletteOf(element: HTMLElement): Palette {
  const { backgroundColor: background, color: text, fontFamily: font } = getComputedStyle(element);
  const below = channelsOf(background);
  const tints = new Map<string, string>();
  const mix = (colour: string, strength: number): string =>
    `rgb(${channelsOf(colour).map((value, at) => Math.round(value * strength + (below[at] ?? 0) * (1 - strength)))})`;
  return {
    background,
    text,
    font,
    tint: (colour, strength) => memo(tints, colour + strength, () => mix(colour, strength)),
  };
}

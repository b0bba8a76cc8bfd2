/** In seconds, the base unit of time. */
export const DAY = 86_400;

interface Unit {
  dimension: string;
  factor: number;
  /** What it reads at the base unit's zero. */
  zero?: number;
}

const UNITS = new Map<string, Unit>();
UNITS.set("°f", { dimension: "degrees", factor: 5 / 9, zero: 32 });
for (const [dimension, units] of Object.entries<Record<string, number>>({
  time: {
    "µs μs usec microsecond": 1e-6,
    "ms msec millisecond": 0.001,
    "s sec second": 1,
    "min minute": 60,
    "h hr hour": 3600,
    "d day night": DAY,
    week: 7 * DAY,
    fortnight: 14 * DAY,
    month: 30 * DAY,
    quarter: 91 * DAY,
    year: 365 * DAY,
  },
  size: { byte: 1, "kb kib kilobyte": 1e3, "mb mib megabyte": 1e6, "gb gib gigabyte": 1e9, "tb tib terabyte": 1e12 },
  length: {
    mm: 0.001,
    cm: 0.01,
    "m meter metre": 1,
    "km kilometer kilometre": 1e3,
    "ft foot feet": 0.3048,
    mile: 1609,
  },
  mass: { "g gram": 1, "kg kilogram": 1e3, lb: 453.6 },
  volume: { ml: 0.001, "litre liter": 1, "gal gallon": 3.785 },
  frequency: { hz: 1, khz: 1e3, mhz: 1e6, ghz: 1e9 },
  bandwidth: { bps: 1, kbps: 1e3, mbps: 1e6, gbps: 1e9 },
  // Case is lost, so mW and MW are left to the model.
  power: { "w watt": 1, "kw kilowatt": 1e3 },
  voltage: { "v volt": 1, kv: 1e3 },
  current: { ma: 0.001, "amp ampere": 1 },
  pressure: { pa: 1, "mbar hpa": 100, kpa: 1e3, psi: 6895, bar: 1e5, mpa: 1e6 },
  degrees: { "° °c deg degree": 1 },
  share: { "% percent": 1 },
  dollars: { "$ usd dollar": 1 },
  euros: { "€ eur euro": 1 },
  pounds: { "£ gbp pound": 1 },
})) {
  for (const [names, factor] of Object.entries(units)) {
    for (const name of names.split(" ")) UNITS.set(name, { dimension, factor });
  }
}
/** A scale of temperature, in any of its spellings. */
export const DEGREES = String.raw`(?:°|deg(?:rees?)?\.?) ?(?:c(?:elsius)?|f(?:ahrenheit)?)\b`;
const SCALE = /^(?:°|deg(?:rees?)?\.?) ?([cf]).*/;

export const unitOf = (word: string): Unit | undefined =>
  UNITS.get(word.replace(SCALE, "°$1")) ?? UNITS.get(word.replace(/s$/, ""));

/** In days. */
export const PERIODS = new Map(
  Object.entries({
    hourly: 1 / 24,
    daily: 1,
    nightly: 1,
    weekly: 7,
    fortnightly: 14,
    monthly: 30,
    quarterly: 91,
    yearly: 365,
    annually: 365,
  }),
);

// Writes quantities with their units.

/** For each unit of report.json, its multiples from the smallest up. */
const MULTIPLES = {
  count: [[1, ""]],
  share: [[0.01, "%"]],
  time: [[1e-6, "µs"], [1e-3, "ms"], [1, "s"], [60, "min", 600], [3600, "h", 18000]],
  size: [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"]],
  bandwidth: [[1, "bit/s"], [1e3, "kbit/s"], [1e6, "Mbit/s"], [1e9, "Gbit/s"]],
  energy: [[1e-6, "µJ"], [1e-3, "mJ"], [1, "J"], [1e3, "kJ"]],
  power: [[1e-3, "mW"], [1, "W"]],
  rate: [[1, "/s"]],
  gain: [[1, "dB"]],
  signal: [[1, "dBm"]],
};

const NONE = "–";

/** The multiple that suits a value. Some take over only from a threshold above their size. */
function multipleFor(value, unit) {
  const multiples = MULTIPLES[unit] ?? MULTIPLES.count;
  const reached = multiples.findLast(([size, , from = size]) => (Math.abs(value) || 1) >= from);
  const [size, symbol] = reached ?? multiples[0];
  return { size, symbol };
}

/** Whole from 100 up, and otherwise to three digits. */
function number(value) {
  const precision = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en", precision);
}

/** In report.json, null stands for infinity. */
function quantity(value, unit = "count") {
  if (value === undefined) return NONE;
  if (value === null) return unit === "time" ? "never" : "∞";
  // Rounding must not make a share of 99.96% look whole.
  if (unit === "share") {
    const maximumSignificantDigits = value > 0.999 && value < 1 ? 7 : 3;
    return `${(value * 100).toLocaleString("en", { maximumSignificantDigits })}%`;
  }
  const { size, symbol } = multipleFor(value, unit);
  return symbol ? `${number(value / size)}\u00a0${symbol}` : number(value);
}

/** A moment in a run. */
const moment = (seconds) => `${seconds.toLocaleString("en", { maximumFractionDigits: 3 })}\u00a0s`;

const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

const sum = (values) => values.reduce((total, value) => total + value, 0);

// Lays values along an axis. A scale has a `title`, `ticks` with labels, and `share`, from 0 to 1, of any value.

const axisTitle = (label, symbol) => (symbol ? `${label} (${symbol})` : label);

/** With `isWhole`, ticks fall on whole numbers. With `isTight`, the axis ends at `high` and not at the next tick. */
function linearScale(low, high, { label, unit, per = "", room, isWhole = false, isTight = false }) {
  const { size, symbol } = multipleFor(Math.max(Math.abs(low), Math.abs(high)), unit);
  const rough = high === low ? 1 : Math.max((high - low) / size / room, isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((candidate) => candidate >= rough) * size;
  const from = Math.floor(low / step + 1e-9) * step;
  const to = isTight && high > low ? high : Math.max(Math.ceil(high / step - 1e-9) * step, from + step);
  const values = Array.from({ length: Math.floor((to - from) / step + 1e-9) + 1 }, (_, index) => from + index * step);
  const notation = Math.max(to, -from) / size >= 1e4 ? "compact" : "standard";
  const text = (value) => (value / size).toLocaleString("en", { notation, maximumSignificantDigits: 6 });
  return {
    title: axisTitle(label, symbol ? symbol + per : per && `per ${per.slice(1)}`),
    ticks: values.map((value) => ({ value, text: text(Math.abs(value) < step / 2 ? 0 : value) })),
    share: (value) => (value - from) / (to - from),
  };
}

/** Its ticks carry their own units, which change along it. */
function logScale(low, high, { label, unit, room }) {
  const digits = high / low < 30 ? [1, 2, 5] : [1];
  const first = Math.floor(Math.log10(low));
  const powers = Array.from({ length: Math.ceil(Math.log10(high)) - first + 2 }, (_, index) => 10 ** (first + index));
  const round = powers.flatMap((power) => digits.map((digit) => digit * power));
  const from = round.findLast((value) => value <= low) ?? low;
  const to = round.find((value) => value >= high && value > from);
  const values = round.filter((value) => value >= from && value <= to);
  const text = (value) => (unit === "time" && value >= 1 ? `${number(value)}\u00a0s` : quantity(value, unit));
  const shown = values.filter((_, index) => index % Math.ceil(values.length / (room + 1)) === 0);
  return {
    title: axisTitle(label, "log scale"),
    ticks: shown.map((value) => ({ value, text: text(value) })),
    share: (value) => Math.log(Math.max(value, from) / from) / Math.log(to / from),
  };
}

/** Logarithmic where a linear scale would crowd the small values together. A linear one takes in zero. */
function fittingScale(low, high, options) {
  const isWide = low > 0 && high / low > 50 && options.unit !== "share";
  return isWide ? logScale(low, high, options) : linearScale(Math.min(low, 0), Math.max(high, 0), options);
}

/** The values are the positions of the names. */
function namedScale(names, { label, room }) {
  const clipped = (name) => (name.length > 14 ? `${name.slice(0, 13)}…` : name);
  // A tick has room for about six letters.
  const every = Math.ceil((names.length * Math.max(...names.map((name) => clipped(name).length))) / (7 * room));
  return {
    title: label,
    ticks: names.map((name, value) => ({ value, text: clipped(name) })).filter(({ value }) => value % every === 0),
    share: (value) => (value + 0.5) / names.length,
  };
}

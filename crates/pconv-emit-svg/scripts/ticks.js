// Round times for the axis of a flame chart, here and in the explorer.

/** The least pixels from one tick to the next. A narrow axis has them closer, to have several. */
const TICK_DISTANCE = 90;
const NARROW_TICK_DISTANCE = 55;
const NARROW_AXIS = 500;
/** @type {[nanos: number, name: string][]} */
const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];

/**
 * The least of 1, 2, 5, 10… that is not under a number.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
}

/**
 * The ticks of a range of nanoseconds, each with its place as a share of the width.
 * @param {number} from
 * @param {number} to
 * @param {number} width In pixels.
 */
export function timeTicks(from, to, width) {
  const distance = width < NARROW_AXIS ? NARROW_TICK_DISTANCE : TICK_DISTANCE;
  const step = roundStep(((to - from) * distance) / Math.max(1, width));
  const [size, unit] = UNITS.find(([nanos]) => to >= nanos) ?? [1, "ns"];
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.max(0, Math.ceil(to / step) - first) }, (_, index) => {
    const time = (first + index) * step;
    return { share: (time - from) / (to - from), text: `${time / size} ${unit}` };
  });
}

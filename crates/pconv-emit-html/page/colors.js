// Fits the colours of the page's data, which are made for white paper, to the theme.

/** @typedef {{fill: string, text: string}} Paint */

/** How much of its colour the box of a folder or file keeps. */
const KEPT_IN_GROUP = 0.45;
const WHITE = [255, 255, 255];
const NEARLY_BLACK = [14, 16, 20];

/**
 * @param {number[]} color
 * @param {number[]} paper
 * @param {number} kept
 */
const faded = (color, paper, kept) => color.map((channel, n) => paper[n] + (channel - paper[n]) * kept);

/**
 * The colour without most of its white, so that pale colours become dark and strong ones stay strong.
 * @param {number[]} color
 */
function darkened(color) {
  const white = Math.min(...color);
  return color.map((channel) => (channel - white) * 0.8 + white * 0.21);
}

/**
 * The relative luminance of WCAG 2.
 * @param {number[]} color
 */
function luminance(color) {
  const linear = (/** @type {number} */ part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = color.map((channel) => linear(channel / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/**
 * A box's fill, and black or white for its text. The better of the two has a contrast over 4.5.
 * @param {number} packed As `0xrrggbb`.
 * @param {boolean} isDark
 * @param {boolean} isGroup
 * @returns {Paint}
 */
export function paintOf(packed, isDark, isGroup) {
  let color = [packed >> 16, (packed >> 8) & 255, packed & 255];
  if (isDark) color = darkened(color);
  if (isGroup) color = faded(color, isDark ? NEARLY_BLACK : WHITE, KEPT_IN_GROUP);
  color = color.map(Math.round);
  return { fill: `rgb(${color.join(" ")})`, text: luminance(color) > 0.179 ? "#000" : "#fff" };
}

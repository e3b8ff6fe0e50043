// How much of the profile a search in a flame graph has found.

/** @import { Frame, Label } from "./flame-svg.js" */

const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(2)}%`;

/**
 * One function has the total that `pconv top` prints. That of several is known only from their frames,
 * and so is a lower bound if any of those were too narrow to draw.
 * @param {Label[]} labels The functions that match.
 * @param {Frame[]} frames Their frames, parents first and from left to right.
 * @returns {string}
 */
export function describeMatches(labels, frames) {
  if (labels.length === 0) return "No match";
  const together = coveredBy(frames);
  const totals = labels.map((label) => label.total);
  // A comparison has no totals, and its widths belong to neither side.
  if (totals.includes(undefined)) return `Matched ${percent(together)} of the width`;
  const mark = labels.some((label) => label.isEstimate) ? "~" : "";
  if (labels.length === 1) {
    return `Matched ${mark}${percent(totals[0] ?? 0)}${frames.length ? "" : ", in frames too narrow to draw"}`;
  }

  /** @type {Map<Label, Frame[]>} */
  const framesOf = new Map(labels.map((label) => [label, []]));
  for (const frame of frames) framesOf.get(frame.label)?.push(frame);
  let undrawn = 0;
  let least = together;
  for (const label of labels) {
    const lacking = (label.total ?? 0) - coveredBy(framesOf.get(label) ?? []);
    undrawn += Math.abs(lacking);
    if (lacking > 0 && together >= 0) least = Math.max(least, label.total ?? 0);
  }
  const isWhole = percent(undrawn) === percent(0) || least >= 0.99995;
  const bound = isWhole ? "" : together < 0 ? "about " : "at least ";
  return `Matched ${bound}${percent(least)} in ${labels.length} functions`;
}

/**
 * The share of the profile under any of the frames, counted once.
 * @param {Frame[]} frames
 */
function coveredBy(frames) {
  let covered = 0;
  let end = 0;
  for (const { left, right, share } of frames) {
    // Edges are rounded, so a neighbour may overlap by a billionth.
    if (left + 1 < end) continue;
    covered += share;
    end = right;
  }
  return covered;
}

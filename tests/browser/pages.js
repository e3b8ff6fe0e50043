// Makes the pages that tests open, and reads them.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { binary, fixture, pconv, scratch } from "./harness.js";

export const SHOP = fixture("pstats/shop-py3.11.pstats");
const written = new Map();
let files = 0;

/** The address of the page that pconv writes with these arguments. A failed gate writes one too. */
export function pageOf(...args) {
  if (!written.has(`${args}`)) {
    const path = scratch(`${files++}.html`);
    try {
      pconv(...args, "-o", path);
    } catch (error) {
      if (error.status !== 3) throw error;
    }
    written.set(`${args}`, `file://${path}`);
  }
  return written.get(`${args}`);
}

/** The path of a new file with this text. */
export function stacks(text, name = `${files++}.folded`) {
  writeFileSync(scratch(name), text);
  return scratch(name);
}

/** Runs a command that a page shows, in a shell and with more arguments, and returns its standard output. */
export function runShown(command, folder, ...more) {
  const script = `pconv() { "$PCONV" "$@"; }; ${command} "$@"`;
  const options = { cwd: folder, env: { ...process.env, PCONV: binary }, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
  return execFileSync("sh", ["-c", script, "sh", ...more], options);
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The rows that a table has built, each as its texts by column. */
export const rowsOf = (page, table) =>
  page.$$eval(`[aria-label="${table}"] .rows .row`, (rows) =>
    rows.map((row) => Object.fromEntries([...row.children].map((cell) => [cell.dataset.column, cell.textContent]))),
  );
export const namesIn = async (page, table) => (await rowsOf(page, table)).map(({ name }) => name);
export const selection = (page) => page.textContent("#details h2");
export const zoomed = (page) => page.locator(".crumbs:visible > :is(button, output)").allTextContents();
export const absence = (page) => page.textContent("#absence");

/** The boxes that the last canvas in view painted a label on, each with its text and both colours. */
export const painted = (page) =>
  page.locator("canvas:visible").last().evaluate(async (canvas) => {
    const context = canvas.getContext("2d");
    const labels = [];
    let fill;
    const { fillRect, fillText } = CanvasRenderingContext2D.prototype;
    context.fillRect = (...box) => ((fill = context.fillStyle), fillRect.apply(context, box));
    context.fillText = (text, x, y) => (labels.push({ text, fill, color: context.fillStyle }), fillText.call(context, text, x, y));
    canvas.closest(".picture").dispatchEvent(new Event("scroll"));
    delete context.fillRect;
    delete context.fillText;
    return labels;
  });

/** Whether an element's middle is in the window, and covered by nothing else. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

// The Timeline view must give the figures that the flags which it shows give.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { browserTest, fixture, pconv, scratch } from "./harness.js";

async function openTimeline(open, input, ...flags) {
  const file = scratch("timeline.html");
  pconv(input, ...flags, "-o", file);
  const page = await open(file);
  await page.getByRole("button", { name: "Timeline" }).click();
  return page;
}

async function drag(page, selector, from, to) {
  const { x, y, width } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + from * width, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 10, { steps: 3 });
  await page.mouse.up();
}

/** Compares the table's rows with what the command gives for the page's flags, and returns those. */
async function assertSameAsCommand(page, input, ...more) {
  const shown = await page.locator("#selection code").textContent();
  const flags = shown.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  const { functions } = JSON.parse(pconv(input, ...flags, ...more, "-t", "json"));
  await page.getByRole("button", { name: "Functions" }).click();
  const rows = await page.locator(".table .rows .row").evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
  const count = (text) => Number(text.replaceAll(",", ""));
  const ours = rows.filter((cells) => count(cells[2]) > 0).map((cells) => [count(cells[2]), count(cells[4])]);
  const expected = functions.filter(({ self }) => self > 0).map(({ self, total }) => [self, total]);
  const inOrder = (pairs) => pairs.sort((a, b) => b[0] - a[0] || b[1] - a[1]);
  assert(expected.length > 0 && expected.length < 25);
  assert.deepEqual(inOrder(ours), inOrder(expected));
  await page.getByRole("button", { name: "Timeline" }).click();
  return shown;
}

browserTest("a dragged range and a picked thread give the figures of --time and --thread", async (open) => {
  const input = fixture("timeline/workers.perf.txt.gz");
  const page = await openTimeline(open, input, "--event", "samples");
  await drag(page, ".strips canvas", 0.25, 0.75);
  const flags = await assertSameAsCommand(page, input, "--event", "samples");
  const [start, end] = flags.match(/[\d]+\.?\d*/g).map(Number);
  // The run lasts 1.84 s.
  assert(Math.abs(start - 0.46) < 0.01 && Math.abs(end - 1.38) < 0.01, flags);

  await page.locator(".names button", { hasText: "reader" }).click();
  await drag(page, ".timeline .picture canvas", 0.1, 0.9);
  const narrower = await assertSameAsCommand(page, input, "--event", "samples");
  assert.match(narrower, /^--time 0\.55\d*s\.\.1\.2\d*s --thread 'reader \(10525\)'$/);
  await page.reload();
  assert.equal(await page.locator("#selection code").textContent(), narrower);

  await page.getByRole("button", { name: "Show the whole run" }).click();
  assert.equal(await page.locator("#total").textContent(), "Total 441 samples");
});

browserTest("picked labels give the figures of --label", async (open) => {
  const input = fixture("timeline/tenants.pb.gz");
  const page = await openTimeline(open, input, "--event", "samples");
  for (const value of ["acme", "globex", "/search"]) await page.locator(".labels button", { hasText: value }).click();
  const flags = await assertSameAsCommand(page, input, "--event", "samples");
  assert.equal(flags, "--label tenant=acme --label tenant=globex --label route=/search");
});

browserTest("a long run is bucketed, says so, and still gives the figures of --time", async (open) => {
  const input = scratch("long.perf.txt");
  const sample = (n) => `app 7 ${(100 + n / 1e4).toFixed(6)}: cpu-clock:\n\t${"1".padStart(16)} f${(n * n) % 7} (/app)\n\n`;
  writeFileSync(input, Array.from({ length: 125_000 }, (_, n) => sample(n)).join(""));
  const page = await openTimeline(open, input);
  assert.match(await page.locator("#selection").textContent(), /Times are bucketed to 10\.0 ms/);
  await drag(page, ".strips canvas", 0.31, 0.47);
  await assertSameAsCommand(page, input);
});

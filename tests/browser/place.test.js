// The page keeps the user's place: the selection, the keyboard's row, the scroll position and the history.

import assert from "node:assert/strict";
import { browserTest, fixture } from "./harness.js";
import { isInSight, namesIn, pageOf, press, selection, stacks } from "./pages.js";

const LONG = stacks(Array.from({ length: 3000 }, (_, n) => `main;f${n} ${10_000 - n}\n`).join(""));
const table = (page) => page.locator("[aria-label=Functions]");
const scrollOf = (page) => table(page).evaluate((grid) => grid.scrollTop);
const afterFrames = (page) =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
  });

browserTest("a function stays selected when Own code goes off, though a library has its label", async (open) => {
  const [main, ours, theirs] = ["main (/srv/shop/cli.py:1)", "<module> (/srv/shop/logging.py:1)", "<module> (/lib/python3.11/logging/__init__.py:1)"];
  const other = "loads (/lib/python3.11/json/__init__.py:1)";
  const page = await open(`${pageOf(stacks(`${main};${other} 1\n${main};${theirs} 10\n${main};${ours} 70\n`))}#view=functions&own=1`);
  await press(page, "ArrowDown", "o");
  assert.deepEqual((await namesIn(page, "Functions")).slice(0, 2), ["logging.<module>", "logging.<module>"]);
  assert.equal(await page.getAttribute("#own", "aria-pressed"), "false");
  assert.equal(await page.textContent("#details .place"), "/srv/shop/logging.py");
});

browserTest("sorting shows the top, and Esc keeps the keyboard's row", async (open) => {
  const page = await open(`${pageOf(LONG)}#view=functions&fn=f20`);
  await press(page, "Escape", "ArrowDown");
  assert.equal(await selection(page), "f21");
  await page.click("[role=columnheader] button:text-is('Self %')");
  await afterFrames(page);
  assert.equal(await scrollOf(page), 0);
  assert.equal((await namesIn(page, "Functions"))[1], "f2999");
});

browserTest("Back returns to the scroll position", async (open) => {
  for (const address of ["view=functions", "view=functions&fn=f0"]) {
    const page = await open(`${pageOf(LONG)}#${address}`);
    for (const leave of [() => page.fill("#search", "f29"), () => page.click("#tabs :text('Treemap')")]) {
      await afterFrames(page);
      await table(page).evaluate((grid) => (grid.scrollTop = 4200));
      await leave();
      await page.goBack();
      await afterFrames(page);
      assert.equal(await scrollOf(page), 4200, address);
    }
  }
});

browserTest("Back returns to each search, and not to each letter", async (open) => {
  const page = await open(`${pageOf(LONG)}#view=functions`);
  await press(page, "/", ..."f12", "Control+a", ..."f34", "Backspace", "Backspace", ..."56");
  for (const query of ["f34", "f12", ""]) {
    await page.goBack();
    assert.equal(await page.inputValue("#search"), query);
  }
});

browserTest("quick clicks on callers each count", async (open) => {
  const page = await open(`${pageOf(stacks("a;b;c;d;e 5\n"))}#fn=e`);
  // A browser counts such clicks as one series. The second is slower than that of a double click.
  for (const [at, caller] of ["d", "c", "b"].entries()) {
    await page.hover("[aria-label=Callers] .rows .name");
    await page.mouse.down({ clickCount: at + 1 });
    await page.mouse.up({ clickCount: at + 1 });
    assert.equal(await selection(page), caller);
    await page.waitForTimeout(300);
  }
});

browserTest("closing the panel hands the focus to the view", async (open) => {
  const page = await open(`${pageOf(LONG)}#view=functions&fn=f5`);
  await page.focus("#details button:text-is('×')");
  await press(page, "Enter");
  assert(await table(page).evaluate((grid) => grid === document.activeElement));
});

browserTest("the finest call graph opens on its costliest function", async (open) => {
  const page = await open(`${pageOf(fixture("truth/orders.pstats.gz"))}#view=graph`);
  await page.selectOption("[aria-label=Threshold]", await page.locator("[aria-label=Threshold] option").last().getAttribute("value"));
  assert(await isInSight(page.locator(".node:visible:has-text('100.00%')").first()));
});

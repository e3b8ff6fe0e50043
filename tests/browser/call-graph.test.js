import assert from "node:assert/strict";
import { browserTest, fixture, pconv, scratch } from "./harness.js";
import { isInSight } from "./pages.js";

browserTest("the labels of a call graph stay inside their boxes in a browser", async (open) => {
  pconv(fixture("pstats/shop-py3.11.pstats"), "-n", "0.5", "-o", scratch("graph.svg"));
  const page = await open(scratch("graph.svg"));
  const spare = await page.$$eval(".node", (nodes) =>
    nodes.map((node) => node.querySelector("rect").getBBox().width - node.getBBox().width),
  );
  assert(spare.length > 5);
  assert.deepEqual(spare.filter((width) => width < -0.01), []);
});

browserTest("a large graph opens fitted, and can be zoomed and searched", async (open) => {
  pconv(fixture("pstats/shop-py3.11.pstats"), "-n", "0.1", "-o", scratch("large.svg"));
  const page = await open(scratch("large.svg"));
  const boxes = () => page.$$eval(".node", (nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON()));
  const areAllInSight = async () => (await boxes()).every((box) => box.left >= 0 && box.top >= 0 && box.right <= 1280 && box.bottom <= 800);
  assert(await areAllInSight());
  await page.dblclick("#zoom-in");
  assert(!(await areAllInSight()));
  await page.keyboard.press("/");
  await page.keyboard.type("is_odd");
  await page.keyboard.press("Enter");
  assert.match(await page.innerText("#matched"), /^1 of \d+ boxes/);
  assert(await isInSight(page.locator(".match")));
  assert((await page.locator(".match text").first().boundingBox()).height > 7);
  for (const key of ["Escape", "0"]) await page.keyboard.press(key);
  assert(await areAllInSight());
});

import assert from "node:assert/strict";
import { browserTest, fixture, pconv, scratch } from "./harness.js";

browserTest("the labels of a call graph stay inside their boxes in a browser", async (open) => {
  pconv(fixture("pstats/shop-py3.11.pstats"), "-o", scratch("graph.svg"));
  const page = await open(scratch("graph.svg"));
  const spare = await page.$$eval(".node", (nodes) =>
    nodes.map((node) => node.querySelector("rect").getBBox().width - node.getBBox().width),
  );
  assert(spare.length > 5);
  assert.deepEqual(spare.filter((width) => width < -0.01), []);
});

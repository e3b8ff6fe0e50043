// The pages of run records and trends.

import assert from "node:assert/strict";
import { browserTest, fixture } from "./harness.js";
import { SHOP, pageOf, stacks } from "./pages.js";

browserTest("sorting a table finds the worst of all rows, and not of the first hundred", async (open) => {
  // `spike` has the least total time of 131 node types, and the slowest execution.
  const steady = Array.from({ length: 130 }, (_, n) => `node${n},0.002\n`.repeat(10)).join("");
  const page = await open(pageOf("timings", stacks(`Node Type,Execution Time\n${steady}spike,0.009\n`, "nodes.csv")));
  await page.getByRole("button", { name: "p99" }).click();
  assert.equal(await page.locator("tbody td").first().textContent(), "spike");
});

/** Runs in the page: the texts of charts in view that leave the screen, or are too small to read. */
function unreadableTexts() {
  const texts = [...document.querySelectorAll("figure text")].filter((text) => text.checkVisibility());
  if (texts.length < 10) return ["hardly any text was found"];
  return texts.flatMap((text) => {
    const { left, right } = text.getBoundingClientRect();
    const chart = text.ownerSVGElement.getBoundingClientRect();
    const size = parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a;
    return left < chart.left - 1 || right > Math.min(chart.right + 1, innerWidth) || size < 10 ? [text.textContent] : [];
  });
}

browserTest("charts fit the screen and can be read, from a phone up", async (open) => {
  for (const address of [
    pageOf("usage", fixture("o2/sim-log")),
    pageOf("durations", fixture("radical/entk-7col")),
    pageOf("timings", fixture("csp/sim.node_data.csv"), fixture("csp/sim.cycle_data.csv")),
    pageOf("trend", SHOP, fixture("pstats/shop-py3.11-slower.pstats")),
  ]) {
    const page = await open(address);
    for (const width of [390, 900, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      assert.deepEqual(await page.evaluate(unreadableTexts), [], `${address} at ${width} px`);
    }
  }
});

// Every view can be read, in both themes and down to a phone.

import assert from "node:assert/strict";
import { browserTest, fixture } from "./harness.js";
import { SHOP, isInSight, namesIn, pageOf, painted, press, stacks } from "./pages.js";

const SLOWER = fixture("pstats/shop-py3.11-slower.pstats");

/** Runs in the page: the texts in view whose contrast with what is behind them is under 4.5. */
function faintTexts(onCanvas) {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (...layers) => {
    for (const color of layers) {
      context.fillStyle = color;
      context.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...context.getImageData(0, 0, 1, 1).data].map((channel) =>
      channel <= 10 ? channel / 3294.6 : ((channel / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const texts = onCanvas.map(({ text, fill, color }) => ({ text, behind: [fill], color }));
  for (const element of document.body.querySelectorAll("*")) {
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    // Charts are drawn on white, and the dark theme turns them over as a whole.
    const chart = element.closest("figure");
    if (!hasText || !element.checkVisibility() || element.localName === "title") continue;
    const behind = [];
    let opacity = 1;
    for (let part = element; part; part = part.parentElement) {
      const style = getComputedStyle(part);
      opacity *= style.opacity;
      if (part.matches(":is(.rows, .lines) .share")) behind.unshift(style.getPropertyValue("--heat"));
      behind.unshift(part.matches(".node") ? getComputedStyle(part.querySelector("rect")).fill : style.backgroundColor);
    }
    const { fill, color } = getComputedStyle(element);
    const ink = `color-mix(in srgb, ${element instanceof SVGElement ? fill : color} ${opacity * 100}%, transparent)`;
    texts.push({ text: element.textContent, behind: chart ? ["#fff"] : behind, color: ink });
  }
  if (texts.length < 10) return ["hardly any text was found"];
  return texts.flatMap(({ text, behind, color }) => {
    const ratio = luminance(...behind) / luminance(...behind, color);
    return Math.max(ratio, 1 / ratio) < 4.5 ? [`${text}: ${color} on ${behind.at(-1)}`] : [];
  });
}

async function assertReadable(page, where) {
  for (const theme of ["light", "dark"]) {
    const onCanvas = (await page.locator("canvas:visible").count()) ? await painted(page) : [];
    assert.deepEqual((await page.evaluate(faintTexts, onCanvas)).slice(0, 5), [], `${where}, ${theme}`);
    await page.click("#theme");
  }
}

browserTest("all text has a contrast of 4.5 in every view and theme", async (open) => {
  for (const [address, views] of [
    [`${pageOf(SHOP, "--source-root", fixture("programs"))}#fn=fib`, "1234567"],
    [`${pageOf(SHOP, "--source-root", fixture("programs"))}#q=spin&filters=focus=fib%0Afocus=main`, "346"],
    [pageOf(SHOP, "-c", "print"), "3"],
    [`${pageOf("diff", SHOP, SLOWER, "--fail-over", "5")}#fn=render`, "1234567"],
  ]) {
    const page = await open(address);
    for (const view of views) {
      await press(page, view);
      await assertReadable(page, `view ${view} of ${address}`);
    }
  }
  await assertReadable(await open(pageOf("usage", fixture("o2/sim-log"), "--max-mem", "1")), "usage");
});

browserTest("the hottest box has white text", async (open) => {
  const page = await open(`${pageOf(SHOP, "-n", "5")}#view=graph`);
  assert.equal(await page.locator(".node:has-text('100.00%') text").first().getAttribute("fill"), "#ffffff");
});

browserTest("no control leaves a phone's screen, and the theme follows the system", async (open) => {
  const options = { viewport: { width: 390, height: 760 }, colorScheme: "dark" };
  for (const address of [`${pageOf(SHOP, "--source-root", fixture("programs"))}#fn=fib`, pageOf("diff", SHOP, SLOWER, "--fail-over", "5")]) {
    const page = await open(address, options);
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
    for (const view of "1234567") {
      await press(page, view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
      for (const control of await page.locator(":is(header, nav, .toolbar) :is(button, input, select):visible").all()) {
        assert(await isInSight(control), `${await control.textContent()} in view ${view}`);
      }
    }
  }
});

browserTest("lists have no rows of zeros, rank costs by size, and keep the ends of names", async (open) => {
  const dotted = `shop.${"subsystem.".repeat(12)}orders.total`;
  const page = await open(pageOf(stacks(`main;free -70\nmain;${dotted} 90\nmain;small 5\n`)));
  assert.deepEqual(await namesIn(page, "Hottest by self"), [dotted, "free", "small"]);
  const end = page.locator("[aria-label='Hottest by self'] .rows .name span:text-is('total')");
  assert(await end.evaluate((span) => span.clientWidth > 0 && span.scrollWidth <= span.clientWidth));
  await press(page, "2");
  assert.deepEqual(await namesIn(page, "Functions"), [dotted, "free", "small", "main"]);
});

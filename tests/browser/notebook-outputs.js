// For tests/python/test_notebook.py: looks at a notebook's outputs in a light and in a dark theme.
// Standard input has the HTML of a profile, a comparison and an explorer, as a JSON list.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { launch } from "./chromium.js";

/** @type {{colorScheme: "light" | "dark", ink: string, paper: string}[]} */
const THEMES = [
  { colorScheme: "light", ink: "rgb(0, 0, 0)", paper: "white" },
  { colorScheme: "dark", ink: "rgb(255, 255, 255)", paper: "#111" },
];

/** @type {string[]} */
const outputs = JSON.parse(await text(process.stdin));
const browser = await launch();
try {
  for (const { colorScheme, ink, paper } of THEMES) {
    const page = await browser.newPage({ colorScheme, offline: true, viewport: { width: 1000, height: 800 } });
    /** @type {Error[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.setContent(`<body style="color: ${ink}; background: ${paper}">${outputs.join("")}</body>`);

    const inks = await page.locator("pre").evaluateAll((all) => all.map((pre) => getComputedStyle(pre).color));
    assert.deepEqual(inks, [ink, ink]);
    // A picture has dark lines and text, so it must bring its own background.
    const pictures = await page
      .locator("img")
      .evaluateAll((all) =>
        all.map((image) => [/** @type {HTMLImageElement} */ (image).naturalWidth > 100, getComputedStyle(image).backgroundColor]),
      );
    assert.deepEqual(pictures, Array(2).fill([true, "rgb(255, 255, 255)"]));
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth + 2), "it is too wide");

    const explorer = page.frameLocator("iframe");
    await page.locator("iframe").scrollIntoViewIfNeeded();
    await explorer.locator(".node", { hasText: "wait" }).first().hover();
    await explorer.locator(".side .rows .row", { hasText: "wait" }).first().click();
    await explorer.getByText("time.sleep(seconds)").first().waitFor();
    assert.deepEqual(errors, []);
  }
} finally {
  await browser.close();
}

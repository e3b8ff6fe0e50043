// Keys, the focus, the history and double clicks.

import assert from "node:assert/strict";
import { browserTest, fixture } from "./harness.js";
import { namesIn, pageOf, press, selection, stacks, zoomed } from "./pages.js";

const SMALL = stacks("main;load;read;decode 50\nmain;load 10\nmain;save;write 40\n");

browserTest("keys work on a fresh page, and after a click on any control", async (open) => {
  const page = await open(`${pageOf(SMALL)}#view=functions`);
  await press(page, "ArrowDown");
  assert.equal(await selection(page), "decode");
  await press(page, "Escape");
  await page.click("#tabs :text('Flame graph')");
  await press(page, "ArrowDown", "ArrowDown", "Enter");
  assert.deepEqual(await zoomed(page), ["all", "main", "load", "60 (60.00%)"]);
  await page.click("#theme");
  await press(page, "Enter", "Backspace");
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  assert.deepEqual(await zoomed(page), ["all", "main", "100 (100.00%)"]);
});

browserTest("a bracket and Enter follow the first call, also with Alt or AltGr", async (open) => {
  const page = await open(`${pageOf(SMALL)}#fn=decode`);
  await press(page, "[", "Enter", "Enter");
  assert.equal(await selection(page), "load");
  await press(page, "Alt+]", "Enter");
  assert.equal(await selection(page), "read");
  await press(page, "Control+Alt+[", "Enter");
  assert.equal(await selection(page), "load");
});

browserTest("a run of arrows is one entry of the history, after the one before it", async (open) => {
  const page = await open(`${pageOf(SMALL)}#view=functions`);
  await page.click("[aria-label=Functions] .name:has-text('decode')");
  await press(page, "ArrowDown", "ArrowDown");
  assert.equal(await selection(page), (await namesIn(page, "Functions"))[2]);
  await page.goBack();
  assert.equal(await selection(page), "decode");
});

browserTest("typing in the list of events stays there, and help closes", async (open) => {
  const page = await open(pageOf(fixture("pprof/heap.pb.gz")));
  await page.focus("#event");
  await press(page, "2", "t", "Escape");
  assert.equal(await page.textContent("#tabs [aria-pressed=true]"), "Summary");
  for (const close of [() => press(page, "?"), () => press(page, "Escape"), () => page.click("#close-help")]) {
    await press(page, "?");
    assert(await page.isVisible("#help"));
    await close();
    assert(await page.isHidden("#help"));
  }
});

browserTest("a double click acts as one click", async (open) => {
  const page = await open(`${pageOf(SMALL)}#view=flame`);
  await page.dblclick("canvas:visible", { position: { x: 1000, y: 45 } });
  assert.equal(await selection(page), "save");
  await page.dblclick("[aria-label=Callees] .rows .name");
  assert.equal(await selection(page), "write");
  await page.dblclick("[aria-label=Callers] .rows .name");
  assert.equal(await selection(page), "save");
  await press(page, "Escape", "3");
  await page.dblclick(".node:visible:has-text('write')");
  assert.equal(await selection(page), "write");
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { browserTest, pconv, scratch } from "./harness.js";

const STACKS = `main;parse;read;read 30
main;parse 10
main;draw;read 39
main;draw;<img src=x onerror=alert(1)> 1
main 20
`;

function draw(stacks, ...flags) {
  writeFileSync(scratch("stacks.folded"), stacks);
  pconv(scratch("stacks.folded"), "-o", scratch("stacks.flame.svg"), ...flags);
  return scratch("stacks.flame.svg");
}

/** The frames in view, each as its label and its width in percent of the first. */
const shown = (page) =>
  page.$$eval(".frame", (frames) => {
    const width = (frame) => frame.querySelector("rect").getBoundingClientRect().width;
    const percent = (frame) => Math.round((100 * width(frame)) / width(frames[0]));
    return frames.filter(width).map((frame) => `${frame.textContent} ${percent(frame)}`);
  });

const frame = (page, label) => page.locator(".frame", { hasText: label }).first();
const WHOLE = ["all 100", "main 100", "draw 40", " 1", "read 39", "parse 40", "read 30", "read 30"];

browserTest("a click zooms in, and the button, the root and Escape zoom out", async (open) => {
  const page = await open(draw(STACKS));
  assert.deepEqual(await shown(page), WHOLE);
  for (const zoomOut of [
    () => page.click("#reset"),
    () => frame(page, "all").click(),
    () => page.keyboard.press("Escape"),
  ]) {
    await frame(page, "parse").click();
    assert.deepEqual(await shown(page), ["all 100", "main 100", "parse 100", "read 75", "read 75"]);
    await zoomOut();
    assert.deepEqual(await shown(page), WHOLE);
    assert(await page.isHidden("#reset"));
  }
});

browserTest("a narrow frame shows its name on hover and on zoom, as text", async (open) => {
  const page = await open(draw(STACKS));
  const narrow = page.locator(".frame").nth(3);
  await narrow.hover();
  assert.match(await page.innerText("#details"), /^<img src=x.*\ntotal 1 sample \(1\.00%\)/);
  await narrow.click();
  assert.equal((await shown(page)).at(-1), "<img src=x onerror=alert(1)> 100");
  await page.mouse.move(5, 5);
  assert(await page.isHidden("#details"));
});

browserTest("the slivers of a large picture can be searched, zoomed to and hovered over", async (open) => {
  const lines = Array.from({ length: 6000 }, (_, n) => `main;outer${Math.floor(n / 60)};inner${n % 60}. 1\n`);
  const page = await open(draw(lines.join("")));
  assert.equal(await page.locator(".frame").count(), 6102);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("inner5[0-9]");
  await page.getByText("Matched 16.67% in 10 functions").waitFor();
  await page.keyboard.press("Enter");
  await page.locator(".frame.current").hover();
  assert.match(await page.innerText("#details"), /^inner5\d\.\ntotal 1 sample \(0\.02%\)/);
});

browserTest("search marks frames, and counts nested ones once", async (open) => {
  const page = await open(draw(STACKS));
  const search = async (query) => {
    await page.keyboard.press("Control+f");
    await page.keyboard.type(query);
    return [await page.locator(".match").count(), await page.innerText("#matched")];
  };
  const fill = (label) =>
    frame(page, label).evaluate((group) => getComputedStyle(group.querySelector("rect")).fill);
  const usual = await fill("read");
  assert.deepEqual(await search("read"), [3, "Matched 69.00%"]);
  assert.notEqual(await fill("read"), usual);
  assert.notEqual(await fill("read"), await fill("parse"));
  assert.deepEqual(await search("^(draw|parse)$"), [2, "Matched 80.00% in 2 functions"]);
  assert.deepEqual(await search("alert(1"), [1, "Matched 1.00%"]);
  assert.deepEqual(await search("Read"), [0, "No match"]);
  await page.keyboard.press("Escape");
  assert.equal(await fill("read"), usual);
});

browserTest("a tall picture opens at its root, and fills the window unless told", async (open) => {
  const deep = `${"f;".repeat(200)}leaf 1\n`;
  for (const [flags, narrowest, widest] of [
    [[], 1220, 1280],
    [["--inverted"], 1220, 1280],
    [["--width", "600"], 540, 600],
  ]) {
    const page = await open(draw(deep, ...flags));
    const { y, width } = await frame(page, "all").boundingBox();
    assert(y > 0 && y < 800, `the root is at ${y}`);
    assert(width > narrowest && width < widest, `the root is ${width} wide`);
    await frame(page, "leaf").click();
    assert(await page.isVisible("#reset"));
  }
});

browserTest("with scripts off, labels fit their frames and no control shows", async (open) => {
  const names = Array.from({ length: 12 }, (_, at) => `main;${"W".repeat(60)}${at} ${1 + at * at}`);
  const page = await open(draw(`${names.join("\n")}\n`), { javaScriptEnabled: false });
  const frames = await page.locator(".frame:has(text)").all();
  assert(frames.length > 8);
  for (const group of frames) {
    const [rect, text] = await Promise.all(
      ["rect", "text"].map((part) => group.locator(part).boundingBox()),
    );
    assert(text.x + text.width <= rect.x + rect.width);
  }
  assert.equal(await page.locator("#search").count(), 0);
});

async function matched(page, query) {
  await page.keyboard.press("Control+f");
  await page.keyboard.type(query);
  return page.innerText("#matched");
}

browserTest("search gives a function's whole total, with its frames that are too narrow to draw", async (open) => {
  const narrow = Array.from({ length: 50 }, (_, at) => `main;caller${at};lookup 1\n`).join("");
  const page = await open(draw(`${narrow}main;lookup 100\nmain;other 848\nmain;rare 2\n`, "--min-width", "5"));
  assert.equal(await matched(page, "^lookup$"), "Matched 15.00%");
  assert.equal(await matched(page, "rare"), "Matched 0.20%, in frames too narrow to draw");
  assert.equal(await matched(page, "lookup|rare"), "Matched at least 15.00% in 2 functions");
});

browserTest("with negative costs, shares are of the profile total", async (open) => {
  const page = await open(draw("main;take 150\nmain;free -60\nmain;keep 10\n"));
  assert.equal(await matched(page, "take"), "Matched 150.00%");
  assert.equal(await matched(page, "free|keep"), "Matched -50.00% in 2 functions");
  await frame(page, "free").hover();
  assert.match(await page.innerText("#details"), /total -60 samples \(-60\.00%\)/);
});

browserTest("search finds labels as they are drawn, and Enter zooms to a narrow match", async (open) => {
  const page = await open(draw("main;<method 'read' of '_io.BufferedReader' objects> 1\nmain;rest 199\n"));
  assert.equal(await matched(page, "_io.BufferedReader.read"), "Matched 0.50%");
  await page.keyboard.press("Enter");
  assert.equal((await shown(page)).at(-1), "_io.BufferedReader.read 100");
});

browserTest("a flame chart zooms all its lanes and its axis, searches, and resets", async (open) => {
  const span = (tid, name, from, to) => ({ ph: "X", pid: 1, tid, name, ts: from * 1000, dur: (to - from) * 1000 });
  const spans = [span(1, "main", 0, 1000), span(1, "parse", 200, 400), span(1, "draw", 500, 900), span(2, "fetch", 300, 600)];
  writeFileSync(scratch("run.json"), JSON.stringify(spans));
  pconv(scratch("run.json"), "-o", scratch("run.flamechart.svg"));
  const page = await open(scratch("run.flamechart.svg"));
  const ends = async () => {
    const times = await page.locator("#axis text").allTextContents();
    return [times[0], times.at(-1)];
  };
  const whole = ["main 100", "parse 20", "draw 40", "fetch 30"];
  assert.deepEqual([await shown(page), await ends()], [whole, ["0 s", "0.9 s"]]);
  await frame(page, "parse").click();
  assert.deepEqual([await shown(page), await ends()], [["main 100", "parse 100", "fetch 50"], ["200 ms", "380 ms"]]);
  await page.click("#reset");
  assert.deepEqual(await shown(page), whole);
  // The two threads ran for 1,300 ms together.
  assert.equal(await matched(page, "draw"), "Matched 30.77%");
  assert.equal(await page.locator(".match").count(), 1);
});

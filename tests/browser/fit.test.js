// Figures, notices and the ends of paths are never cut off, however narrow the window.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTest, fixture } from "./harness.js";
import { namesIn, pageOf, press, stacks } from "./pages.js";

const FOLDER = "/home/build/a/long/way/down/to/the/sources";
const WIDE = stacks(
  `events: Ir\nfl=${FOLDER}/main.c\nfn=main\n1 528924852\ncfn=work\ncalls=123456789 9\n2 9528924852\nfn=work\n9 9528924852\n`,
);
const IDLE = stacks(`${"a_long_name_for_a_frame;".repeat(4)}work 528924852\nmain 7\n(idle) 928924852\n`);

/** Runs in the page: the figures and notices of which a part is cut off at the side. */
function cutTexts() {
  const parts = ".row > :is(.number, .share), .crumbs output, .note, #total, #facts span:not(.long), #details dd, .lines .share, #report .number";
  const shown = [...document.querySelectorAll(parts)].filter((part) => part.checkVisibility() && part.textContent);
  if (shown.length < 3) return ["hardly any figure was found"];
  const isCut = (part) => {
    const range = document.createRange();
    range.selectNodeContents(part);
    const { left, right } = range.getBoundingClientRect();
    for (let outer = part; outer; outer = outer.parentElement) {
      const box = outer.getBoundingClientRect();
      const clips = outer === document.body || getComputedStyle(outer).overflowX !== "visible";
      if (clips && (left < box.left - 1 || right > box.right + 1)) return true;
    }
    return false;
  };
  return shown.filter(isCut).map((part) => part.textContent);
}

browserTest("no figure or notice is cut off, in any view and at any width", async (open) => {
  for (const address of [`${pageOf(WIDE)}#fn=work`, `${pageOf(IDLE)}#fn=work`, `${pageOf("diff", stacks(readFileSync(WIDE, "utf8").replaceAll("9528924852", "1528924852")), WIDE)}#fn=work`]) {
    const page = await open(address);
    for (const width of [390, 900, 1024, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      for (const view of "124567") {
        await press(page, view);
        await page.evaluate(() => new Promise(requestAnimationFrame));
        assert.deepEqual(await page.evaluate(cutTexts), [], `view ${view} at ${width} of ${address}`);
      }
    }
  }
});

browserTest("a long profiled command stays on one line, inside the window", async (open) => {
  const page = await open(pageOf(stacks(`cmd: ./app ${"--a-long-flag ".repeat(40)}\nevents: Ir\nsummary: 5\nfn=main\n1 5\n`)));
  for (const width of [390, 900]) {
    await page.setViewportSize({ width, height: 800 });
    const facts = await page.locator("#facts").boundingBox();
    assert(facts.x + facts.width <= width && facts.height < 25, `at ${width}`);
  }
  assert((await page.locator("header").boundingBox()).height < 40);
});

browserTest("a narrow table can be sorted by a column that it has no room for", async (open) => {
  const page = await open(`${pageOf(WIDE)}#view=functions`, { viewport: { width: 390, height: 800 } });
  assert.equal(await page.locator(".table [data-column=calls]").count(), 0);
  await page.selectOption("[aria-label='Sort by']", "calls");
  assert.equal(await page.textContent(".table [data-column=calls]"), "123,456,789");
});

browserTest("the overview opens with its whole width", async (open) => {
  const page = await open(pageOf(fixture("looks/cpp.callgrind.gz")));
  for (const width of [1280, 1024, 900, 390]) {
    await page.setViewportSize({ width, height: 700 });
    await page.reload();
    const window = await page.locator(".viewport:visible").boundingBox();
    const boxes = await page.$$eval(".first .node", (nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON()));
    assert(boxes.length > 10);
    assert(boxes.every(({ left, right }) => left >= window.x && right <= window.x + window.width), `at ${width}`);
  }
});

browserTest("a comparison lists the largest changes first, removed functions too", async (open) => {
  const base = stacks("main;small 5\nmain;large;inner 500\nmain;middle 50\nmain;work 100\n");
  const page = await open(`${pageOf("diff", base, stacks("main;work 200\n"))}#view=functions`);
  assert.deepEqual(await namesIn(page, "Functions"), ["inner", "work", "middle", "small", "large", "main"]);
  await page.click("button:text-is('4 removed')");
  assert.deepEqual(await namesIn(page, "Functions"), ["inner", "middle", "small", "large"]);
  await page.click("[role=columnheader] button:text-is('Δ Total')");
  assert.deepEqual((await namesIn(page, "Functions")).slice(2), ["middle", "small"]);
});

browserTest("on a phone, the names in a comparison's report break between words and not in a number", async (open) => {
  const run = (cost) => [1234, 5678].map((line) => `main;validate_all_labels (/srv/shop/internationalized.py@${line}) ${cost}\n`).join("");
  const page = await open(pageOf("diff", stacks(run(100)), stacks(run(900))));
  for (const width of [340, 360, 375, 390, 412, 900]) {
    await page.setViewportSize({ width, height: 800 });
    const broken = await page.$$eval("#report button", (links) =>
      links.flatMap((link) =>
        [...link.childNodes].flatMap((text) =>
          [...text.textContent.matchAll(/[a-z]+|\d+/g)].flatMap(({ 0: word, index }) => {
            const range = document.createRange();
            range.setStart(text, index);
            range.setEnd(text, index + word.length);
            return range.getClientRects().length > 1 ? [word] : [];
          }),
        ),
      ),
    );
    assert((await page.locator("#report td button").count()) >= 2);
    assert.deepEqual(broken, [], `at ${width}`);
  }
});

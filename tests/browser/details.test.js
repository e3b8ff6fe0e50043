// The panel of the selected function, and what a page says beside its figures.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTest, fixture, pconv, scratch } from "./harness.js";
import { SHOP, isInSight, namesIn, pageOf, press, rowsOf, selection, stacks } from "./pages.js";

const lineNumbers = async (page) => (await page.locator(".lines [id] .line").allTextContents()).map(Number);

browserTest("recursive callers are marked, and first callers lead to the root", async (open) => {
  const page = await open(`${pageOf(SHOP)}#fn=wrapper`);
  assert.equal((await namesIn(page, "Callers"))[0], "main");
  assert.match(await page.textContent("[aria-label=Callers] .name:has(.recursive)"), /listcomp/);
  assert.match(await page.locator(".calls .footnote").first().textContent(), /more than the total/);
  for (const start of ["wrapper", "builtins.compile"]) {
    await page.goto(`${pageOf(SHOP)}#fn=${start}`);
    await press(page, "[", ...Array(25).fill("Enter"));
    assert.equal(await selection(page), "builtins.exec");
    const [first] = await rowsOf(page, "Callers");
    assert.deepEqual([first.name, first.calls], ["entered from outside", "1"]);
  }
});

browserTest("figures keep their columns in a small window, and the panel resizes", async (open) => {
  const page = await open(`${pageOf(SHOP)}#view=functions&sort=per-call&fn=main`, { viewport: { width: 900, height: 700 } });
  for (const column of ["total-share", "total", "name", "calls"]) {
    assert(await isInSight(page.locator(`[aria-label=Callees] [data-column=${column}]`).first()), column);
  }
  assert(await isInSight(page.locator("[aria-sort]")));
  const width = async () => (await page.locator("#details").boundingBox()).width;
  const before = await width();
  const { x } = await page.locator("#handle").boundingBox();
  await page.mouse.move(x + 6, 400);
  await page.mouse.down();
  await page.mouse.move(x - 94, 400);
  await page.mouse.up();
  assert(Math.abs((await width()) - before - 100) < 5);
});

browserTest("a function's source is its own body, from a file that the page names", async (open) => {
  const page = await open(`${pageOf(SHOP, "--source-root", fixture("programs"))}#fn=wrapper`);
  const source = readFileSync(fixture("programs/shop.py"), "utf8").split("\n");
  const lineOf = (text) => source.findIndex((line) => line.includes(text)) + 1;
  assert.equal((await lineNumbers(page)).at(-1), lineOf("return wrapper") - 1);
  assert.match(await page.textContent("#details"), /Text from .*programs.shop\.py/);
  await page.goto(page.url().replace("wrapper", "traced"));
  assert.deepEqual(await lineNumbers(page), [4, 5, 6, 7, 8]);
});

browserTest("the hottest lines come first, and lead to their place", async (open) => {
  const numbers = Array.from({ length: 400 }, (_, n) => n + 1);
  stacks(numbers.map((n) => `line${n}(${"argument, ".repeat(30)});\n`).join(""), "long.c");
  const costs = numbers.map((n) => `${n} ${n === 333 ? 9000 : 1}\n`).join("");
  const profile = stacks(`events: Ir\nfl=long.c\nfn=run\n${costs}900 1\n`);
  const page = await open(`${pageOf(profile, "--source-root", scratch(""))}#fn=run`);
  await page.click(".lines button");
  assert.match(await page.textContent(".marked"), /^3339,000.*line333/);
  await page.locator(".lines").last().evaluate((lines) => (lines.scrollLeft = 900));
  assert(await isInSight(page.locator(".marked .share").first()));
  assert.match(await page.textContent("#notices"), /lines past the end of .*long\.c/);
});

browserTest("what the terminal says of a cut-off input, the page says too", async (open) => {
  const profile = await open(pageOf(fixture("cases/c12-cut-after-calls.callgrind"), "--lenient", "-q"));
  assert.match(await profile.innerText("#notices"), /warning.*c12-cut-after-calls.*line 12/);
  const rows = readFileSync(fixture("csp/sim.node_data.csv"), "utf8");
  const report = await open(pageOf("timings", stacks(rows.slice(0, -12), "cut.csv"), "--lenient"));
  assert.match(await report.innerText("#notices"), /warning.*cut\.csv/);
});

browserTest("a comparison opens with what its text says", async (open) => {
  const base = stacks("main;work 1000\nmain;steady 9000\nmain;legacy 50\n");
  const now = stacks("main;work 5000\nmain;steady 9001\nmain;cache 70\n");
  const page = await open(pageOf("diff", base, now, "--fail-over", "5"));
  assert.match(await page.innerText("#report h1"), /failed/i);
  assert.match(await page.innerText("#notices"), /one run a side/);
  assert.equal(await page.getAttribute("#total", "class"), "worse");
  await page.click("#report td button:text-is('work')");
  assert.equal(await selection(page), "work");

  await press(page, "Escape", "2");
  assert.equal(await page.locator(".row:has-text('steady') :is(.worse, .better)").count(), 0);
  for (const [status, name] of Object.entries({ added: "cache", removed: "legacy" })) {
    await page.click(`button:text-is('1 ${status}')`);
    assert.deepEqual(await namesIn(page, "Functions"), [name]);
  }
  await press(page, "ArrowDown", "4");
  assert.match(await page.innerText("#absence"), /legacy has no cost in the new profile/);
});

browserTest("the first screen has the remarks, the slow tests and imports, and the hottest line of pconv summary", async (open) => {
  const summaryOf = (...args) => JSON.parse(pconv("summary", ...args, "-t", "json"));
  const cut = fixture("looks/rust-no-frame-pointers.perf.gz");
  let page = await open(`${pageOf(cut)}#view=flame`);
  assert.deepEqual(await page.locator("#health li").allTextContents(), summaryOf(cut).health.map(({ message }) => message));
  assert.match(await page.innerText("#health"), /lost their outer frames/);

  const imports = fixture("looks/black.importtime.txt.gz");
  page = await open(pageOf(imports));
  assert.match(await page.innerText(".slowest h2"), /^Slowest imports/);
  assert.equal((await namesIn(page, "Slowest"))[0], summaryOf(imports).imports[0].module);

  const runner = "pytest_pyfunc_call (/venv/lib/python3.11/site-packages/_pytest/python.py:9)";
  const test = (name, line, cost) => `${runner};${name} (/srv/shop/test_cart.py:${line}) ${cost}\n`;
  page = await open(pageOf(stacks(test("test_total", 3, 10) + test("test_total", 4, 60) + test("test_empty", 9, 30))));
  assert.deepEqual((await rowsOf(page, "Slowest")).map((row) => `${row.name} ${row["%"]}`), ["test_total 70.0%", "test_empty 30.0%"]);
  assert.equal(await page.textContent(".hot-line"), "Hottest line of test_total: test_cart.py:4 (60.00%)");
  await page.click("[aria-label=Slowest] .name:has-text('test_empty')");
  assert.deepEqual(await namesIn(page, "Own code"), ["test_empty"]);
  await page.click(".hot-line button");
  assert.match(await page.textContent("#details dl"), /Hottest linetest_cart\.py:9, charged 30 \(30\.00%\)/);
});

browserTest("a comparison leads to the source of its change, and a trend opens with its steps", async (open) => {
  const sides = ["base", "new"].map((side) => fixture(`gate/packaging-source/${side}/1.pstats.gz`));
  const { source } = JSON.parse(pconv("diff", ...sides, "-t", "json")).causes[0];
  const page = await open(pageOf("diff", ...sides));
  await page.click("#report li button");
  assert((await page.textContent("#details .place")).endsWith(`${source.file}:${source.line}`));

  const runs = [100, 101, 99, 100, 300, 301, 299, 300].map((cost) => stacks(`main;work ${cost}000\nmain;rest 50000\n`));
  const trend = await open(pageOf("trend", ...runs));
  assert.match(await trend.innerText("#report li"), /^Run 5 .*\n.*work costs more/);
  assert(await isInSight(trend.locator("#report li")));
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { browserTest, fixture, pconv, scratch } from "./harness.js";

const SHOP = fixture("pstats/shop-py3.11.pstats");
let pages = 0;

function pageOf(...args) {
  const path = scratch(`${pages++}.html`);
  pconv(...args, "-o", path);
  return path;
}

function stacks(text) {
  const path = scratch(`${pages++}.folded`);
  writeFileSync(path, text);
  return path;
}

/** The rows that a table has built, each as its texts by column. */
const rowsOf = (page, table) =>
  page.$$eval(`[aria-label="${table}"] .rows .row`, (rows) =>
    rows.map((row) => Object.fromEntries([...row.children].map((cell) => [cell.dataset.column, cell.textContent]))),
  );
const namesIn = async (page, table) => (await rowsOf(page, table)).map(({ name }) => name);
const selection = (page) => page.textContent("#details h2");
const zoomed = (page) => page.locator(".crumbs:visible > :is(button, output)").allTextContents();

const SECONDS = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 };

function assertSeconds(text, expected) {
  const [number, unit] = text.replace("~", "").split(" ");
  assert(Math.abs(number * SECONDS[unit] - expected) <= 0.0051 * Math.abs(expected), `${text} for ${expected}`);
}

browserTest("the first screen has the figures of -t json", async (open) => {
  const { total, functions } = JSON.parse(pconv(SHOP, "-t", "json"));
  const page = await open(pageOf(SHOP));
  assertSeconds((await page.textContent("#total")).replace("Total ", ""), total);
  for (const figure of ["total", "self"]) {
    const expected = functions.toSorted((a, b) => b[figure] - a[figure]);
    const rows = await rowsOf(page, `Hottest by ${figure}`);
    assert.equal(rows.length, 20);
    rows.forEach((row, rank) => {
      const wanted = expected[rank];
      assert(row.name.endsWith(wanted.name), `${row.name} for ${wanted.name}`);
      assertSeconds(row[figure], wanted[figure]);
      assert.equal(row[`${figure}-share`], `${((100 * wanted[figure]) / total).toFixed(2)}%`);
      assert.equal(row.calls, wanted.calls.toLocaleString("en-US"));
    });
  }
  const last = await page.locator(".hottest .row").last().boundingBox();
  assert(last.y + last.height <= 800.5);
});

browserTest("search, sort, select, click through and go back", async (open) => {
  const page = await open(pageOf(SHOP));
  await page.keyboard.press("2");
  await page.keyboard.press("/");
  await page.keyboard.type("IS_");
  assert((await namesIn(page, "Functions")).every((name) => name.includes("is_")));
  await page.fill("#search", "/shop:.*(fib|is_even|price)$/");
  await page.click("[role=columnheader] button:text-is('Calls')");
  const byCalls = ["shop:10:fib", "shop:13:is_even", "shop:22:price"];
  assert.deepEqual(await namesIn(page, "Functions"), byCalls);
  await page.click("[role=columnheader] button:text-is('Calls')");
  assert.deepEqual(await namesIn(page, "Functions"), byCalls.toReversed());

  await page.click("[aria-label=Functions] .name:has-text('shop:10:fib')");
  assert.deepEqual((await namesIn(page, "Callers")).sort(), ["shop:10:fib", "shop:34:main"]);
  await page.click("[aria-label=Callers] .name:has-text('shop:34:main')");
  assert.equal(await selection(page), "shop:34:main");
  await page.goBack();
  assert.equal(await selection(page), "shop:10:fib");

  const shared = await open(page.url());
  assert.equal(await selection(shared), "shop:10:fib");
  assert.deepEqual(await namesIn(shared, "Functions"), byCalls.toReversed());
});

browserTest("flame graphs and treemaps zoom by pointer and by keys", async (open) => {
  const page = await open(pageOf(stacks("main;load;read 50\nmain;load 10\nmain;save;read 40\n")));
  await page.keyboard.press("4");
  // The third row has `load` on its left 60%, and then `save`.
  await page.click("canvas:visible", { position: { x: 1000, y: 45 } });
  assert.deepEqual(await zoomed(page), ["all", "main", "save", "40 (40.00%)"]);
  assert.equal(await selection(page), "save");
  await page.goBack();
  assert.deepEqual(await zoomed(page), ["all", "100 (100.00%)"]);

  await page.click("text=Bottom-up");
  await page.focus(".picture:visible");
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await zoomed(page), ["all", "read", "90 (90.00%)"]);

  for (const key of ["5", "0", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await zoomed(page), ["all", "main", "load", "60 (60.00%)"]);
  await page.click("text=By package and file");
  await page.click("canvas:visible", { position: { x: 50, y: 200 } });
  assert.equal(await selection(page), "read");
});

browserTest("the call graph lights the selection's edges, zooms and has thresholds", async (open) => {
  const page = await open(pageOf(stacks("main;load;read 600\nmain;save 394\nmain;a;b;c;d;e 6\n"), "-n", "5"));
  await page.keyboard.press("3");
  assert.equal(await page.locator(".node").count(), 4);
  await page.click(".node:has-text('load')");
  assert.equal(await selection(page), "load");
  assert.equal(await page.locator(".edge.lit").count(), 2);
  const width = async () => (await page.locator(".node.selected").boundingBox()).width;
  const before = await width();
  await page.keyboard.press("+");
  assert((await width()) > 1.3 * before);
  await page.selectOption("[aria-label=Threshold]", "0");
  assert.equal(await page.locator(".node").count(), 9);
});

browserTest("events, line costs and source text", async (open) => {
  const profile = fixture("callgrind/instr-jumps-cache.callgrind");
  const page = await open(`file://${pageOf(profile, "--source-root", fixture("programs"))}#fn=fib`);
  await page.selectOption("#event", "Dr");
  const { functions } = JSON.parse(pconv(profile, "--event", "Dr", "-t", "json"));
  const { self } = functions.find(({ name }) => name === "fib");
  assert((await page.textContent("#details dl")).includes(`Self${self.toLocaleString("en-US")} (`));
  const ofLines = await page.locator(".lines tbody td:nth-child(2)").allTextContents();
  assert.equal(ofLines.reduce((sum, text) => sum + Number(text.replaceAll(",", "")), 0), self);
  assert.match(await page.textContent(".lines"), /fib\(n - 1\)/);
});

browserTest("estimates are marked", async (open) => {
  const profile = fixture("callgrind/uncompressed-merged-recursion.callgrind");
  const { functions } = JSON.parse(pconv(profile, "-t", "json"));
  const page = await open(`file://${pageOf(profile)}#view=functions&sort=total`);
  const rows = await rowsOf(page, "Functions");
  assert(rows.some(({ total }) => total.startsWith("~")));
  for (const row of rows) {
    const isIt = ({ name, total, exact }) =>
      name === row.name && row.total === (exact ? "" : "~") + total.toLocaleString("en-US");
    assert(functions.some(isIt), JSON.stringify(row));
  }
});

browserTest("a table of 50,000 functions builds only the rows in sight", async (open) => {
  const lines = Array.from({ length: 50_000 }, (_, n) => `f${n} ${n + 1}\n`);
  const page = await open(pageOf(stacks(lines.join(""))));
  for (const key of ["2", "End"]) await page.keyboard.press(key);
  const names = await namesIn(page, "Functions");
  assert(names.length < 100);
  assert.equal(names.at(-1), "f0");
});

browserTest("markup in a name stays text in every view", async (open) => {
  const name = "</script><img src=x onerror=alert(1)><!--<script>";
  const page = await open(pageOf(stacks(`main;${name} 9\nmain 1\n`)));
  await page.click("[aria-label='Hottest by self'] .rows .row");
  assert.equal(await selection(page), name);
  for (const view of "2345") await page.keyboard.press(view);
  await page.hover("canvas:visible");
  assert.equal(await page.textContent("#tooltip strong"), name);
  assert((await page.textContent(".node.selected")).includes(name));
  assert.equal(await page.locator("img").count(), 0);
});

browserTest("a comparison has the figures of diff -t json", async (open) => {
  const sides = ["before", "after"].map((side) => fixture(`cases/f08-diff-${side}.folded`));
  const { functions } = JSON.parse(pconv("diff", ...sides, "-t", "json"));
  const page = await open(pageOf("diff", ...sides));
  await page.keyboard.press("2");
  const rows = await rowsOf(page, "Functions");
  assert.equal(rows.length, functions.length);
  for (const { name, base, new: now, status } of functions) {
    const row = rows.find((each) => each.name === name);
    assert.equal(Number(row["self-change"]), (now?.self ?? 0) - (base?.self ?? 0));
    assert.equal(row.total, `${now?.total ?? ""}`);
    if (status !== "changed") assert.equal(row.ratio, status);
  }
  for (const key of ["3", "4", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await zoomed(page), ["all", "main", "load", "40 → 70 (+30)"]);
});

browserTest("at 900 pixels nothing overflows, and the theme follows the system", async (open) => {
  const options = { viewport: { width: 900, height: 700 }, colorScheme: "dark" };
  const page = await open(`file://${pageOf(SHOP)}#fn=shop:10:fib`, options);
  for (const view of "12345") {
    await page.keyboard.press(view);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 900);
  }
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await page.keyboard.press("t");
  assert.equal(await page.getAttribute("html", "data-theme"), "light");
});

browserTest("a report has its charts, and its tables sort", async (open) => {
  const record = fixture("csp/sim.node_data.csv");
  const { nodes } = JSON.parse(pconv("timings", record, "-t", "json"));
  const page = await open(pageOf("timings", record));
  assert((await page.locator("figure svg").count()) > 0);
  const table = page.locator("table:has(th:has-text('Executions'))").first();
  await table.locator("th button").first().click();
  const names = await table.locator("td:first-child").allTextContents();
  assert.deepEqual(names, nodes.map(({ name }) => name).sort());
});

import assert from "node:assert/strict";
import { browserTest, fixture, pconv } from "./harness.js";
import { SHOP, namesIn, pageOf, rowsOf, selection, stacks, zoomed } from "./pages.js";

const SECONDS = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 };

function assertSeconds(text, expected) {
  const [number, unit] = text.replace("~", "").split(" ");
  assert(Math.abs(number * SECONDS[unit] - expected) <= 0.0051 * Math.abs(expected), `${text} for ${expected}`);
}

browserTest("the first screen has the figures of -t json", async (open) => {
  const { total, functions } = JSON.parse(pconv(SHOP, "-t", "json"));
  const page = await open(pageOf(SHOP));
  assertSeconds((await page.textContent("#total")).replace("Total ", ""), total);
  const expected = functions.toSorted((a, b) => b.self - a.self);
  const rows = await rowsOf(page, "Hottest by self");
  assert.equal(rows.length, 8);
  assert.equal(rows[0].name, "builtins.sum");
  rows.forEach((row, rank) => {
    assertSeconds(row.self, expected[rank].self);
    assert.equal(row["self-share"], `${((100 * expected[rank].self) / total).toFixed(2)}%`);
    assert.equal(row.calls, expected[rank].calls.toLocaleString("en-US"));
  });
});

browserTest("the first screen charges own code, and a switch leaves only that", async (open) => {
  const [main, label] = ["main (/srv/shop/cli.py:1)", "label (/srv/shop/models.py:8)"];
  const [db, template] = ["db", "template"].map((part) => `get (/venv/lib/python3.11/site-packages/django/${part}/base.py:2)`);
  const page = await open(pageOf(stacks(`${main};${template};${label};${db} 70\n${main};${template} 20\n${main} 10\n`)));
  const own = await rowsOf(page, "Own code");
  assert.deepEqual(own.map(({ name, charged }) => `${name} ${charged}`), ["label 70", "main 30"]);
  assert.deepEqual(await namesIn(page, "Hottest by self"), ["db.base.get", "template.base.get", "main"]);
  assert.deepEqual(await page.locator(".packages button").allTextContents(), ["django 90.00%", "shop 10.00%"]);

  await page.click(".node:visible:has-text('label')");
  await page.keyboard.press("2");
  await page.click("#own");
  assert.deepEqual((await rowsOf(page, "Functions")).map(({ name, self }) => `${name} ${self}`), ["label 70", "main 30"]);
  assert.deepEqual([await selection(page), await namesIn(page, "Callers")], ["label", ["main"]]);
  await page.keyboard.press("o");
  assert.deepEqual(await namesIn(page, "Callers"), ["template.base.get"]);
});

browserTest("search, sort, select, click through and go back", async (open) => {
  const page = await open(pageOf(SHOP));
  await page.keyboard.press("2");
  await page.keyboard.press("/");
  await page.keyboard.type("IS_");
  assert((await namesIn(page, "Functions")).every((name) => name.includes("is_")));
  await page.fill("#search", "/^(fib|is_even|price)$/");
  await page.click("[role=columnheader] button:text-is('Calls')");
  const byCalls = ["fib", "is_even", "price"];
  assert.deepEqual(await namesIn(page, "Functions"), byCalls);
  await page.click("[role=columnheader] button:text-is('Calls')");
  assert.deepEqual(await namesIn(page, "Functions"), byCalls.toReversed());

  await page.click("[aria-label=Functions] .name:has-text('fib')");
  assert.deepEqual((await namesIn(page, "Callers")).sort(), ["fib", "main"]);
  await page.click("[aria-label=Callers] .name:has-text('main')");
  assert.equal(await selection(page), "main");
  await page.goBack();
  assert.equal(await selection(page), "fib");

  const shared = await open(page.url());
  assert.equal(await selection(shared), "fib");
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
  assert.equal(await page.locator(".node:visible").count(), 4);
  await page.click(".node:visible:has-text('load')");
  assert.equal(await selection(page), "load");
  assert.equal(await page.locator(".view:not([hidden], .first *) .edge.lit").count(), 2);
  const width = async () => (await page.locator(".node.selected:visible").boundingBox()).width;
  const before = await width();
  await page.keyboard.press("+");
  assert((await width()) > 1.3 * before);
  await page.selectOption("[aria-label=Threshold]", "0");
  assert.equal(await page.locator(".node:visible").count(), 9);
});

browserTest("events, line costs and source text", async (open) => {
  const profile = fixture("callgrind/instr-jumps-cache.callgrind");
  const page = await open(`${pageOf(profile, "--source-root", fixture("programs"))}#fn=fib`);
  await page.selectOption("#event", "Dr");
  const { functions } = JSON.parse(pconv(profile, "--event", "Dr", "-t", "json"));
  const { self } = functions.find(({ name }) => name === "fib");
  assert((await page.textContent("#details dl")).includes(`Self${self.toLocaleString("en-US")} (`));
  const ofLines = await page.locator(".lines [id] .line + .share").allTextContents();
  assert.equal(ofLines.reduce((sum, text) => sum + Number(text.replaceAll(",", "")), 0), self);
  assert.match(await page.locator(".lines").last().textContent(), /fib\(n - 1\)/);
});

browserTest("estimates are marked", async (open) => {
  const profile = fixture("callgrind/uncompressed-merged-recursion.callgrind");
  const { functions } = JSON.parse(pconv(profile, "-t", "json"));
  const page = await open(`${pageOf(profile)}#view=functions&sort=total`);
  const rows = await rowsOf(page, "Functions");
  assert(rows.some(({ total }) => total.startsWith("~")));
  for (const row of rows) {
    const isIt = ({ name, total, exact }) =>
      row.name.includes(name.split("(")[0]) && row.total === (exact ? "" : "~") + total.toLocaleString("en-US");
    assert(functions.some(isIt), JSON.stringify(row));
  }
});

browserTest("own code marks the self costs that are estimates", async (open) => {
  const page = await open(`${pageOf(fixture("truth/orders.pstats.gz"))}#view=functions&q=serialize`);
  const row = async () => (await rowsOf(page, "Functions")).find(({ name }) => name.endsWith("serialize"));
  assert.doesNotMatch((await row()).self, /~/);
  await page.click("#own");
  assert.match((await row()).self, /^~/);
  assert.match((await row())["self-share"], /^~/);
  await page.click("[aria-label=Functions] .rows .row:has-text('serialize')");
  assert.match(await page.textContent("#details dl"), /Self~/);
});

browserTest("a function has one share in every view, which leaves idle time out", async (open) => {
  const page = await open(`${pageOf(stacks("main;work 30\nmain 10\n(idle) 60\n"))}#fn=work`);
  assert.equal(await page.textContent("#total"), "Total 40 samples");
  assert.match(await page.textContent("#facts"), /^60 samples of idle time is set aside/);
  assert.equal((await rowsOf(page, "Hottest by self"))[0]["self-share"], "75.00%");
  assert.match(await page.textContent("#details dl"), /Self30 \(75\.00%\)/);
  await page.keyboard.press("2");
  assert.equal((await rowsOf(page, "Functions"))[0]["self-share"], "75.00%");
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
  // A label leaves out what looks like template arguments.
  const label = await selection(page);
  assert.equal(await page.textContent("#details .place"), name);
  for (const view of "2345") await page.keyboard.press(view);
  await page.hover("canvas:visible");
  assert.equal(await page.textContent("#tooltip strong"), label);
  assert((await page.locator(".node.selected").last().textContent()).includes(name));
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

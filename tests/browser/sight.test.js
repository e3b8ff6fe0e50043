// The selection and the matches of a search are brought into sight, or the page says why not.

import assert from "node:assert/strict";
import { browserTest, fixture } from "./harness.js";
import { SHOP, absence, isInSight, namesIn, pageOf, painted, press, rowsOf, selection, stacks, zoomed } from "./pages.js";

const chain = (name, length) => Array.from({ length }, (_, n) => `${name}${n}`).join(";");
const many = (count) => Array.from({ length: count }, (_, n) => `main;many;f${n} ${count + n}\n`).join("");
const WIDE = stacks(`main;left;${chain("deep", 70)} 400000\nmain;right;inner 400000\nmain;right;tiny 100\n${many(300)}`);
const labels = async (page) => (await painted(page)).map(({ text }) => text);

browserTest("the selection shows in each picture, however deep, narrow or zoomed away", async (open) => {
  const page = await open(pageOf(WIDE));
  for (const name of ["deep65", "tiny", "deep3", "inner"]) {
    await press(page, "2", "/");
    await page.keyboard.type(`/^${name}$/`);
    await press(page, "Enter", "Escape");
    assert.equal(await selection(page), name);
    assert(await isInSight(page.locator("[aria-label=Functions] [aria-selected=true] .name")), name);
    for (const view of "45") {
      await press(page, view);
      assert((await labels(page)).includes(name), `${name} in view ${view}`);
      assert.equal(await absence(page), "");
    }
  }
});

browserTest("a zoom away from the selection stays, and offers the way back", async (open) => {
  const page = await open(`${pageOf(WIDE)}#view=flame&fn=tiny`);
  await press(page, "0");
  assert.equal((await zoomed(page)).length, 2);
  assert.match(await absence(page), /^tiny is outside this zoom, or too small/);
  await page.click("#absence button");
  assert((await labels(page)).includes("tiny"));
});

browserTest("the panel does not cover the box that was clicked", async (open) => {
  const page = await open(`${pageOf(SHOP, "-n", "0.5")}#view=graph`);
  await press(page, "0");
  const middles = await page.$$eval(".node", (boxes) => boxes.map((box) => box.getBoundingClientRect().right));
  await page.locator(".node").nth(middles.indexOf(Math.max(...middles))).click();
  assert(await isInSight(page.locator(".node.selected")));
});

browserTest("a function that is not drawn gets the true reason", async (open) => {
  for (const [flags, name, reason] of [
    [["--root", "right"], "left", /left out by --root/],
    [["--max-nodes", "5", "-n", "0"], "f299", /not among the 5 largest/],
    [["-n", "5"], "f299", /only in another graph/],
  ]) {
    const page = await open(`${pageOf(WIDE, ...flags)}#view=graph&fn=${name}`);
    assert.match(await absence(page), reason);
  }
  const page = await open(`${pageOf(WIDE)}#view=treemap&map=packages&fn=left`);
  assert.match(await absence(page), /no self cost/);
  await page.goto(`${pageOf(WIDE)}#fn=nobody`);
  assert.match(await absence(page), /no function nobody/);
});

browserTest("matches open from the top, and Enter goes to each", async (open) => {
  const page = await open(`${pageOf(WIDE, "-n", "1")}#view=functions`);
  await press(page, "End", "Escape", "/");
  await page.keyboard.type("f1");
  assert(await isInSight(page.locator(".table .name", { hasText: "f199" })));
  await press(page, "Enter", "Enter", "Enter", "Shift+Enter");
  assert.equal(await selection(page), "f198");

  await press(page, "Escape", "Escape", "3", "/");
  await page.keyboard.type("deep69");
  assert(await isInSight(page.locator(".node", { hasText: "deep69" })));
});

browserTest("the search finds every name that pconv prints", async (open) => {
  const page = await open(`${pageOf(SHOP)}#view=functions`);
  for (const [query, name] of [
    ["fib ", "fib"],
    ["shop.py:10(fib)", "fib"],
    ["shop:10:fib", "fib"],
    ["fib (shop.py)", "fib"],
    ["{built-in method builtins.sum}", "builtins.sum"],
    ["~:0:<built-in method builtins.sum>", "builtins.sum"],
    ["_io.BufferedReader.read", "_io.BufferedReader.read"],
    ["<method 'read' of '_io.BufferedReader' objects>", "_io.BufferedReader.read"],
  ]) {
    await page.fill("#search", query);
    assert.deepEqual(await namesIn(page, "Functions"), [name], query);
  }
  const native = await open(`${pageOf(fixture("callgrind/plain.callgrind"))}#view=functions&q=libc.so`);
  assert((await rowsOf(native, "Functions")).some(({ name }) => name === "malloc"));
});

browserTest("the search takes the flags' patterns and Python's modules, and names a bad expression", async (open) => {
  const frame = (name, file) => `main (/srv/app/main.py:1);${name} (${file}:5) 10\n`;
  const installed = "/venv/lib/python3.11/site-packages";
  const profile = stacks(
    frame("describe", "/srv/app/main.py") +
      frame("describe_all", "/srv/app/report.py") +
      frame("fetch", `${installed}/django/db/models/query.py`) +
      frame("_emit_lazyload", `${installed}/sqlalchemy/orm/strategies.py`),
  );
  const page = await open(`${pageOf(profile)}#view=functions`);
  for (const [query, ...names] of [
    ["django.db.models", "fetch"],
    ["main.describe", "describe"],
    ["describe", "describe", "describe_all"],
    ["'describe'", "describe"],
    ["*lazy*", "_emit_lazyload"],
    ["*/django/*", "fetch"],
    ["package:SQLAlchemy", "_emit_lazyload"],
    [`${"*e".repeat(60)}*!`],
    ["/(/"],
  ]) {
    await page.fill("#search", query);
    assert.deepEqual((await namesIn(page, "Functions")).sort(), names, query);
  }
  assert.match(await absence(page), /not a valid regular expression: unterminated group/);
});

// Focus, Hide and Ignore: the server applies them, and a saved page gives the command.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { browserTest, scratch } from "./harness.js";
import { pageOf, press, rowsOf, runShown, selection, stacks } from "./pages.js";
import { serving } from "./server.js";

const installed = "/venv/lib/python3.11/site-packages/django";
const [main, view, report] = ["main", "view", "report"].map((name) => `${name} (/srv/shop/${name}.py:1)`);
const [dbGet, cacheGet] = ["db", "cache"].map((part) => `get (${installed}/${part}/base.py:2)`);
const run = (cost) => `${main};${view};${dbGet} ${cost}\n${main};${view} 10\n${main};${report};${cacheGet} 30\n`;

const settled = (page) => page.waitForSelector("body[aria-busy=false]");
const trail = (page) => page.locator("#trail li span").allTextContents();
const act = (page, target, name) => page.click(`[aria-label='Filter by ${target}'] :text-is('${name}')`);
async function selfCosts(page) {
  await settled(page);
  return (await rowsOf(page, "Functions")).filter(({ self }) => self !== "0").map(({ name, self }) => `${name} ${self}`);
}

browserTest("the server applies each step, the address holds them, and each can be undone", async (open) => {
  const file = stacks(run(60));
  await serving(open, [file], async (page) => {
    await press(page, "2", "ArrowDown");
    assert.equal(await selection(page), "db.base.get");
    await act(page, "the function", "Focus");
    // Its namesake is gone, so it has a shorter label.
    assert.deepEqual(await selfCosts(page), ["get 60"]);
    assert.equal(await selection(page), "get");
    await press(page, "u");
    assert.deepEqual(await selfCosts(page), ["db.base.get 60", "cache.base.get 30", "view 10"]);
    assert.equal(await selection(page), "db.base.get");

    await act(page, "its package", "Hide");
    assert.deepEqual(await selfCosts(page), ["view 70", "report 30"]);
    await page.click(".table .name:has-text('report')");
    await press(page, "i");
    assert.deepEqual(await selfCosts(page), ["view 70"]);
    assert.deepEqual(await trail(page), ["Hide package:django", "Ignore report.py:report"]);
    assert.equal(JSON.parse(runShown(await page.textContent("footer code"), scratch(""), "-t", "json")).total, 70);

    await page.reload();
    assert.deepEqual(await selfCosts(page), ["view 70"]);
    writeFileSync(file, run(80));
    await page.waitForSelector("#total:text-is('Total 90 samples')");
    await page.click("#trail li button");
    assert.deepEqual(await selfCosts(page), ["get 80", "view 10"]);
    await page.goBack();
    assert.deepEqual(await selfCosts(page), ["view 90"]);
  });
});

browserTest("a later Focus replaces an earlier one, and a step that cannot be applied says why", async (open) => {
  await serving(open, [stacks(run(60))], async (page) => {
    await page.goto(`${page.url()}#view=functions&filters=focus=report%0Afocus=view&fn=main`);
    assert.deepEqual(await selfCosts(page), ["get 60", "view 10"]);
    assert.equal(await page.textContent("#trail .replaced span"), "Focus report");
    await act(page, "the function", "Ignore");
    assert.deepEqual(await selfCosts(page), ["get 60", "view 10"]);
    assert.match(await page.textContent("#trail"), /Not applied: no samples are left/);
    assert.doesNotMatch(await page.textContent("footer code"), /--ignore/);

    await page.goto(page.url().replace(/#.*/, "?ignore=report#view=functions&filters=hide=package:django"));
    assert.deepEqual(await selfCosts(page), ["view 70"]);
    assert.equal(await page.textContent("#filters code"), "--ignore report");

    await page.goto(page.url().replace(/#.*/, "#filters=hide=<img src=x onerror=alert(1)>"));
    await page.waitForSelector("#trail:has-text('Not applied') [role=status]:has-text('<img src=x')");
    assert.equal(await page.locator("img").count(), 0);
  });
});

browserTest("a saved page gives a command that makes the filtered page", async (open) => {
  const name = "it's $(x) *[1]";
  const profile = stacks(`main;outer;${name};leaf 40\nmain;outer;it's $(x) 1 25\nmain;outer 5\nmain;other 30\n`, "my run.folded");
  const page = await open(`${pageOf(profile, "--focus", "outer", "--hide", "leaf")}#view=functions`);
  await press(page, "ArrowDown", "f");
  assert.match(await page.textContent("#trail"), /saved page cannot filter/);
  assert.equal(await page.textContent("#total"), "Total 70 samples");
  runShown((await page.textContent("#trail code")).replace(" --open", ""), scratch(""));
  const filtered = await open(`file://${scratch("filtered.html")}#view=functions`);
  assert.deepEqual(await selfCosts(filtered), [`${name} 40`]);
});

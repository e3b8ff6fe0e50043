import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { browserTest, fixture } from "./harness.js";
import { press, selection, stacks, zoomed } from "./pages.js";
import { serving } from "./server.js";

browserTest("a served page follows its file, and keeps the last good view", async (open) => {
  const file = stacks("");
  await serving(open, [file], async (page) => {
    await page.waitForSelector("#problem:has-text('Waiting')");
    writeFileSync(file, "main;work 30\n");
    await page.click("[aria-label='Hottest by self'] :text-is('work')");

    writeFileSync(file, "main;wo");
    await page.waitForSelector("#problem:has-text('last good view')");
    assert.equal(await page.textContent("#total"), "Total 30 samples");

    writeFileSync(file, "main;added 25\nmain;work 75\n");
    await page.waitForSelector("#total:text-is('Total 100 samples')");
    assert.match(await page.textContent("#details .summary"), /work.*Self75 \(75.00%\)/);
    assert.equal(await page.textContent("#problem"), "");
  });
});

browserTest("the selection and the zoom outlast a shift of lines", async (open) => {
  // Only its line tells one `get` from the other.
  const run = (first, cost) =>
    `main (a.py@1);get (a.py@${first});parse (a.py@40) 30\nmain (a.py@1);get (a.py@${first + 5});send (a.py@50) ${cost}\n`;
  const file = stacks(run(10, 70));
  for (const flags of [[], ["--base", stacks(run(10, 50))]]) {
    writeFileSync(file, run(10, 70));
    await serving(open, [file, ...flags], async (page) => {
      await press(page, "4", "ArrowDown", "ArrowDown", "Enter");
      assert.equal(await selection(page), "a.get:15");
      writeFileSync(file, run(11, 90));
      await page.waitForSelector("#total:has-text('120')");
      assert.equal(await selection(page), "a.get:16");
      assert.equal((await zoomed(page))[2], "a.get:16");
    });
  }
});

browserTest("a growing record keeps its scroll position and focus, and warns once", async (open) => {
  const [header] = readFileSync(fixture("csp/sim.node_data.csv"), "utf8").split("\n");
  const rows = (from, count) => Array.from({ length: count }, (_, n) => `node${from + n},0.00${n + 1}\n`).join("");
  const nodes = stacks(`${header}\n${rows(0, 90)}half`, "nodes.csv");
  await serving(open, [nodes, stacks("", "cycles.csv"), "--lenient", "-r", "200"], async (page, server) => {
    assert.match(await page.innerText("#notices"), /nodes\.csv/);
    const table = page.locator(".table").first();
    await table.locator("th button").first().click();
    await table.evaluate((holder) => (holder.scrollTop = 300));
    for (const from of [100, 200]) {
      appendFileSync(nodes, `,0.1\n${rows(from, 30)}half`);
      await page.waitForSelector(`td:text-is('node${from + 29}')`);
    }
    assert.equal(await table.evaluate((holder) => holder.scrollTop), 300);
    assert(await table.evaluate((holder) => holder.contains(document.activeElement)));
    assert.equal(server.said().match(/nodes\.csv/g).length, 1, server.said());
  });
});

browserTest("a server that is suspended draws a notice", async (open) => {
  const file = stacks("main;work 30\n");
  await serving(open, [file, "--base", file, "--tolerance", "5", "--same-machine", "-r", "3"], async (page, server) => {
    server.kill("SIGSTOP");
    await page.waitForSelector("#problem:has-text('does not answer')");
    server.kill("SIGCONT");
    await page.waitForSelector("#problem", { state: "hidden" });
  });
});

browserTest("Back finds a namesake whose line has moved", async (open) => {
  const run = (first) => `main (a.py@1);get (a.py@${first}) 30\nmain (a.py@1);get (a.py@${first + 5}) ${first * 7}\n`;
  const file = stacks(run(10));
  await serving(open, [file], async (page) => {
    await press(page, "2", "ArrowDown");
    assert.equal(await selection(page), "a.get:15");
    await page.click(".table .name:has-text('main')");
    // The other function now has the line that this one had.
    writeFileSync(file, run(15));
    await page.waitForSelector("#total:has-text('135')");
    await page.goBack();
    assert.equal(await selection(page), "a.get:20");
  });
});

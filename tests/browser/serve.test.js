import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { binary, browserTest, scratch } from "./harness.js";

browserTest("a served page follows its file, and keeps the last good view", async (open) => {
  const file = scratch("live.folded");
  writeFileSync(file, "");
  const server = spawn(binary, ["serve", file], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const page = await open(`${await once(server.stdout, "data")}`.trim());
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
    await page.close();
  } finally {
    server.kill();
  }
});

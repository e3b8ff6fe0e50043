// For `cargo xtask bench`: prints the milliseconds from opening a page to its first full screen.

import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const RUNS = 5;

const browser = await launch();
const times = [];
while (times.length < RUNS) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(process.argv[2]).href);
  await page.waitForSelector(".side .rows .row");
  times.push(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now())))));
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[RUNS >> 1]);

// speedscope's own importer reads pconv's traces, and must find the totals that pconv gives.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "./chromium.js";
import { fixture, pconv, scratch } from "./harness.js";

const APP = fileURLToPath(new URL("../../node_modules/speedscope/dist/release/index.html", import.meta.url));

const browser = await launch();
after(() => browser.close());

/** Opens a file in speedscope, and gives what its Export button then saves. */
async function importedBySpeedscope(file) {
  const page = await browser.newPage();
  // Only its own files may load.
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(`file://${APP}`);
  await page.setInputFiles("input[type=file]", file);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  return JSON.parse(readFileSync(await download.path(), "utf8"));
}

/** By name, the self cost and the total in nanoseconds, from profiles that are in microseconds. */
function figures({ shared, profiles }) {
  const sums = {};
  for (const { events } of profiles) {
    const open = [];
    let now = 0;
    for (const { type, frame, at } of events) {
      for (const name of new Set(open)) sums[name].total += (at - now) * 1000;
      if (open.length) sums[open.at(-1)].self += (at - now) * 1000;
      now = at;
      // speedscope puts a span's arguments after its name.
      const name = shared.frames[frame].name.replace(/ \{".*\}$/, "");
      sums[name] ??= { self: 0, total: 0 };
      if (type === "O") open.push(name);
      else open.pop();
    }
  }
  return sums;
}

for (const [input, nanos] of [
  ["timeline/workers.perf.txt.gz", 1],
  ["perf/parser.perf.txt", 1],
  ["cpuprofile/app.cpuprofile", 1000],
]) {
  test(`speedscope finds the totals of ${input} in its trace`, async () => {
    const trace = scratch("run.trace.json");
    pconv(fixture(input), "-o", trace);
    const theirs = figures(await importedBySpeedscope(trace));
    const ours = new Map();
    for (const each of JSON.parse(pconv(fixture(input), "-t", "json")).functions) {
      ours.set(each.name, [...(ours.get(each.name) ?? []), each]);
    }
    assert.deepEqual(Object.keys(theirs).sort(), [...ours.keys()].sort());
    for (const [name, namesakes] of ours) {
      const self = namesakes.reduce((sum, it) => sum + it.self * nanos, 0);
      assert(Math.abs(theirs[name].self - self) < 1, `self of ${name}`);
      if (namesakes.length === 1) assert(Math.abs(theirs[name].total - namesakes[0].total * nanos) < 1, name);
    }
  });
}

// The Timeline view must give the figures that the flags which it shows give, and draw what the SVG does.

import assert from "node:assert/strict";
import { browserTest, fixture, pconv } from "./harness.js";
import { absence, pageOf, press, rowsOf, selection, stacks } from "./pages.js";

const WORKERS = fixture("timeline/workers.perf.txt.gz");
const TENANTS = fixture("timeline/tenants.pb.gz");
const STRIPS = ".strips canvas";
const CHART = ".timeline .picture canvas";

const timeline = (address, more = "") => `${address}#view=timeline${more}`;
const tab = (page, name) => page.locator("#tabs").getByRole("button", { name, exact: true }).click();
const flagsShown = (page) => page.textContent("#selection code");
const count = (text) => Number(text.replaceAll(",", ""));
const trace = (events) => stacks(JSON.stringify(events), `${events.length}.json`);
const span = (name, from, to) => ({ ph: "X", pid: 1, tid: 1, name, ts: from * 1000, dur: (to - from) * 1000 });
const perfSample = (thread, seconds, name) =>
  `app ${thread} ${(100 + seconds).toFixed(6)}: 100000 cpu-clock:\n\t${"1".padStart(16)} ${name} (/app)\n\n`;

async function drag(page, selector, from, to) {
  const { x, y, width } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + from * width, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 10, { steps: 3 });
  await page.mouse.up();
}

/** The JSON of a command with the flags that the page shows, and no others. */
async function commandWithFlags(page, command, input, ...more) {
  const flags = (await flagsShown(page)).match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  return JSON.parse(pconv(command, input, ...flags, "-t", "json", ...more));
}

/** Compares the table's shares with what the command gives for the page's flags, and returns those. */
async function assertSameAsCommand(page, input) {
  const { functions, total } = await commandWithFlags(page, "top", input);
  await tab(page, "Functions");
  const rows = await rowsOf(page, "Functions");
  const inOrder = (pairs) => pairs.sort((a, b) => b[0] - a[0] || b[1] - a[1]);
  const ours = inOrder(rows.map((row) => [parseFloat(row["self-share"]), parseFloat(row["total-share"])]));
  const expected = inOrder(functions.filter((it) => it.total > 0).map((it) => [(100 * it.self) / total, (100 * it.total) / total]));
  assert(expected.length > 0 && expected.length < 25);
  assert.equal(ours.length, expected.length);
  ours.flat().forEach((share, at) => assert(Math.abs(share - expected.flat()[at]) < 0.0051, `${ours} for ${expected}`));
  await tab(page, "Timeline");
  return flagsShown(page);
}

/** The share of the chart's width in which its first row has a frame. */
const filledShare = (page) =>
  page.locator(CHART).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 28, canvas.width, 1);
    return data.filter((alpha, at) => at % 4 === 3 && alpha > 0).length / canvas.width;
  });

browserTest("a dragged range and a picked thread give the figures of --time and --thread, in each event", async (open) => {
  const page = await open(timeline(pageOf(WORKERS)));
  assert(await page.isHidden("#filters"));
  await drag(page, STRIPS, 0.25, 0.75);
  const flags = await assertSameAsCommand(page, WORKERS);
  const [start, end] = flags.match(/[\d]+\.?\d*/g).map(Number);
  // The run lasts 1.84 s.
  assert(Math.abs(start - 0.46) < 0.01 && Math.abs(end - 1.38) < 0.01, flags);

  await page.selectOption("#event", "samples");
  await page.locator(".names button", { hasText: "reader" }).click();
  await drag(page, CHART, 0.1, 0.9);
  const narrower = await assertSameAsCommand(page, WORKERS);
  assert.match(narrower, /^--event samples --time 0\.55\d*s\.\.1\.2\d*s --thread 'reader \(10525\)'$/);
  await page.reload();
  assert.equal(await flagsShown(page), narrower);

  await page.getByRole("button", { name: "Clear the pick" }).click();
  assert.equal(await page.locator("#total").textContent(), "Total 441 samples");
});

browserTest("a page made with filters says so, and its flags hold them", async (open) => {
  const filters = ["--time", "505ms..1.5s", "--thread", "*er", "--focus", "start_thread", "--hide", "parse"];
  const page = await open(timeline(pageOf(WORKERS, ...filters)));
  assert.equal(await page.textContent("#filters code"), "--time 505ms..1.5s --thread '*er' --focus start_thread --hide parse");
  await drag(page, STRIPS, 0, 0.5);
  assert.match(await assertSameAsCommand(page, WORKERS), /--thread '\*er' --focus start_thread --hide parse --time 0?\.?505m?s\.\.1/);
  // `parse` does not run on this thread.
  await page.locator(".names button", { hasText: "writer" }).click();
  assert.doesNotMatch(await assertSameAsCommand(page, WORKERS), /\*er/);
});

browserTest("other labels, rows and lines follow a picked label", async (open) => {
  const page = await open(timeline(pageOf(TENANTS, "--event", "samples")));
  await page.locator(".labels button", { hasText: "acme" }).click();
  const { functions, total } = await commandWithFlags(page, "top", TENANTS, "--group-by", "label:route");
  for (const { name, self } of functions) {
    assert.equal(await page.textContent(`[value='route=${name}'] small`), `${((100 * self) / total).toFixed(2)}%`);
  }

  await page.goto(`${page.url()}&fn=main.search`);
  assert.equal(await absence(page), "");
  const [{ lines }] = (await commandWithFlags(page, "annotate", TENANTS, "--", "main.search")).functions;
  const shown = await page.$$eval(".lines tbody th div", (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  assert(lines.length > 1);
  assert.deepEqual(shown.map((cells) => cells.map(count)), lines.map((line) => [line.line, line.self, line.total]));

  for (const value of ["globex", "/search"]) await page.locator(".labels button", { hasText: value }).click();
  assert.equal(await assertSameAsCommand(page, TENANTS), "--event samples --label tenant=acme --label tenant=globex --label route=/search");
  await tab(page, "Call graph");
  assert.match(await page.textContent("#selection strong"), /ignore the pick/);
});

browserTest("a thread that mostly waits has the figures of its flags, however little of the run that is", async (open) => {
  for (const work of [100, 100_000]) {
    const input = stacks(
      "thread (0x1): main;main (app.py:3);join (lib/python3.11/threading.py:1112) 90\n" +
        "thread (0x1): main;main (app.py:2) 10\n" +
        `thread (0x2): worker;run (lib/python3.11/threading.py:975);work (app.py:9) ${work}\n`,
    );
    const page = await open(timeline(pageOf(input)));
    await page.locator(".names button", { hasText: "main" }).click();
    await assertSameAsCommand(page, input);
  }
});

browserTest("calls follow a picked range", async (open) => {
  const input = trace([span("main", 0, 100), span("early", 0, 10), ...[20, 50, 60, 80].map((at) => span("step", at, at + 5))]);
  const page = await open(`${pageOf(input)}#view=functions&time=50ms..90ms&fn=step`);
  const calls = (rows) => rows.map((row) => `${row.name} ${row.calls}`);
  assert.deepEqual(calls(await rowsOf(page, "Functions")), ["main 0", "step 3"]);
  assert.deepEqual(calls(await rowsOf(page, "Callers")), ["main 3"]);
});

browserTest("a busy thread fills its lane, although the file has spans too", async (open) => {
  const page = await open(timeline(pageOf(fixture("trace/chrome.json.gz")), "&time=1.3s..3.3s"));
  assert((await filledShare(page)) > 0.98);
});

browserTest("a long run is bucketed, gives the figures of --time, and is drawn as busy as it was", async (open) => {
  // Thread 7 has a sample of 0.1 ms every 0.1 ms. Thread 8 has one every 10 ms, so it runs for 125 ms.
  const samples = Array.from({ length: 125_000 }, (_, n) => perfSample(7, n / 1e4, `f${(n * n) % 7}`) + (n % 100 ? "" : perfSample(8, n / 1e4, "rare")));
  const input = stacks(samples.join(""), "long.perf.txt");
  const page = await open(timeline(pageOf(input)));
  assert.match(await page.locator("#selection").textContent(), /Times are bucketed to 10\.0 ms/);
  await drag(page, STRIPS, 0.31, 0.47);
  await assertSameAsCommand(page, input);

  const tooltipAt = async (share) => {
    const { width } = await page.locator(CHART).boundingBox();
    await page.locator(CHART).hover({ position: { x: share * width, y: 50 } });
    return page.innerText("#tooltip");
  };
  await page.goto(timeline(pageOf(input), "&thread=app (8)"));
  assert.match(await tooltipAt(0.5), /rare[^]*about 125 ms/);
  // The address may cut a bucket, but the pick does not. Each of the four functions has its part of it.
  await page.goto(timeline(pageOf(input), "&thread=app (7)&time=1.002s..1.008s"));
  assert.match(await flagsShown(page), /--time 1s\.\.1\.01s/);
  const names = [];
  for (const share of [0.05, 0.3, 0.6, 0.9]) names.push((await tooltipAt(share)).split("\n")[0]);
  assert.deepEqual(names, ["f0", "f1", "f2", "f4"]);
  await page.goto(timeline(pageOf(input), "&thread=app (8)&time=1s..1.02s"));
  assert((await filledShare(page)) < 0.02);
});

browserTest("a double click selects, a strip picks its thread, and arrows keep the range's length", async (open) => {
  const page = await open(timeline(pageOf(WORKERS), "&time=1s..1.4s"));
  await page.locator(CHART).dblclick({ position: { x: 385, y: 35 } });
  assert.equal(await selection(page), "reader");
  await press(page, "Escape");

  for (const key of ["ArrowRight", "ArrowLeft"]) {
    await press(page, ...Array(20).fill(key));
    const [, start, end, unit] = /--time ([\d.]+)m?s\.\.([\d.]+)(m?s)/.exec(await flagsShown(page));
    assert.equal(Math.round((end - start) * (unit === "s" ? 1000 : 1)), 400);
    assert(key === "ArrowLeft" ? Number(start) === 0 : end > 1.83, `${start} to ${end}`);
  }

  await page.locator(STRIPS).click({ position: { x: 300, y: 70 } });
  assert.match(await flagsShown(page), /--time 0ms\.\.400ms --thread 'writer/);
  await page.locator(".names button", { hasText: "reader" }).dblclick();
  assert.match(await flagsShown(page), /--thread 'writer.* --thread 'reader/);
});

browserTest("every thread and label can be picked, also the lack of one", async (open) => {
  const labelled = await open(timeline(pageOf(TENANTS)));
  await labelled.locator("[aria-label=tenant] button", { hasText: "(none)" }).click();
  assert.match(await assertSameAsCommand(labelled, TENANTS), /--label tenant=$/);

  const threads = stacks(Array.from({ length: 150 }, (_, n) => perfSample(1000 + n, n / 100, `f${n}`)).join(""), "threads.perf.txt");
  const page = await open(timeline(pageOf(threads)));
  await page.getByRole("button", { name: "50 more" }).click();
  assert.equal(await page.locator(".names button").count(), 150);
  await page.getByPlaceholder("Find a thread").fill("1149");
  await press(page, "Enter");
  assert.match(await assertSameAsCommand(page, threads), /--thread 'app \(1149\)'$/);
});

browserTest("a bad or empty pick is explained", async (open) => {
  const page = await open(pageOf(WORKERS));
  for (const [pick, reason] of [
    ["time=soon", /a start and a later end.*“soon” is ignored/],
    ["time=2s..1s", /a start and a later end/],
    ["time=1min..2min", /This page runs from 0 s to 1\.84 s/],
    ["thread=nobody", /no thread “nobody”/],
    ["label=tenant=acme", /no label “tenant=acme”/],
    ["time=1ns..2ns", /Nothing is picked: this page has no cpu-clock:u in this range/],
  ]) {
    await page.goto(timeline(pageOf(WORKERS), `&${pick}`));
    assert.match(await page.textContent("#selection strong"), reason);
  }
});

browserTest("the legend has the colours of the chart", async (open) => {
  // These frames name no file, so they have the traditional reds to yellows.
  const page = await open(timeline(pageOf(trace([span("main", 0, 100)]))));
  const swatch = await page.locator(".packages-legend i").evaluate((it) => getComputedStyle(it).backgroundColor.match(/\d+/g));
  const frame = await page.locator(CHART).evaluate((canvas) => [...canvas.getContext("2d").getImageData(600, 30, 1, 1).data]);
  const isWarm = ([red, , blue]) => red - blue > 80;
  assert(isWarm(frame) && isWarm(swatch), `${swatch} for ${frame}`);
});

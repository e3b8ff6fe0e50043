// The main paths of the explorer and of both standalone pictures, in Firefox.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fixture, pconv, scratch } from "./harness.js";
import { SHOP, pageOf, stacks } from "./pages.js";
import { KEYS, startFirefox } from "./webdriver.js";

const firefox = await startFirefox();
after(() => firefox.close());

const widthOf = (selector, text) =>
  firefox.run(
    (wanted, part) => [...document.querySelectorAll(wanted)].find((each) => each.textContent.includes(part)).getBoundingClientRect().width,
    selector,
    text,
  );

test("the explorer selects, searches, draws each view and goes back", async () => {
  await firefox.open(pageOf(SHOP));
  assert.equal(await firefox.text("#total"), "Total 195 ms");
  await firefox.click(".side .rows .name", "fib");
  assert.equal(await firefox.text("#details h2"), "fib");
  await firefox.type("[", KEYS.enter);
  assert.equal(await firefox.text("#details h2"), "main");
  await firefox.back();
  assert.equal(await firefox.text("#details h2"), "fib");

  await firefox.type("2/is_even", KEYS.enter, KEYS.escape);
  assert.equal(await firefox.text(".table [aria-selected=true] .name"), "is_even");
  await firefox.type(KEYS.escape, "30");
  await firefox.click(".node", "checkout");
  assert.equal(await firefox.text("#details h2"), "checkout");
  for (const view of "45") {
    await firefox.type(view);
    const colors = await firefox.run(() => {
      const canvas = [...document.querySelectorAll("canvas")].find((each) => each.clientWidth);
      return new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size;
    });
    assert(colors > 20, `view ${view} has ${colors} colours`);
    assert.equal(await firefox.text("#absence"), "");
  }
});

test("the call tree opens and closes, and callers and callees lead on", async () => {
  const profile = stacks("main;load;parse;lex 60\nmain;check;parse 30\nmain 10\n");
  await firefox.open(pageOf(profile));
  const names = () => firefox.run(() => [...document.querySelectorAll(".call-tree .rows .name")].map((name) => name.textContent));
  await firefox.type("6");
  assert.deepEqual(await names(), ["main", "load", "parse", "lex", "check"]);
  await firefox.click("[aria-expanded=false] .twisty");
  await firefox.type(KEYS.down);
  assert.deepEqual(await names(), ["main", "load", "parse", "lex", "check", "parse"]);
  assert.equal(await firefox.text("#details h2"), "parse");

  await firefox.type("7");
  assert.match(await firefox.text(".sandwich output"), /90 \(90\.00%\)/);
  await firefox.type(KEYS.down, KEYS.enter);
  assert.equal(await firefox.text("#details h2"), "lex");
  await firefox.type("h");
  assert.match(await firefox.text("#trail code"), /--hide lex/);
  await firefox.type("//(/");
  assert.match(await firefox.text("#absence"), /not a valid regular expression: unterminated/);
});

test("a flame graph zooms and searches", async () => {
  pconv(stacks("main;parse;read 30\nmain;draw 70\n"), "-o", scratch("run.flame.svg"));
  await firefox.open(`file://${scratch("run.flame.svg")}`);
  const whole = await widthOf(".frame", "all");
  assert(whole > 1200);
  await firefox.click(".frame", "parse");
  assert(Math.abs((await widthOf(".frame", "read")) - whole) < 3);
  await firefox.type(KEYS.escape, "/read");
  assert.equal(await firefox.text("#matched"), "Matched 30.00%");
  assert(Math.abs((await widthOf(".frame", "read")) - 0.3 * whole) < 3);
});

test("a flame chart zooms with its axis, and the timeline picks a thread", async () => {
  const input = fixture("timeline/workers.perf.txt.gz");
  pconv(input, "-o", scratch("run.flamechart.svg"), "-o", scratch("run.html"));
  await firefox.open(`file://${scratch("run.flamechart.svg")}`);
  assert.equal(await firefox.text("#axis text"), "0 s");
  await firefox.click(".frame", "reader");
  assert((await widthOf(".frame", "reader")) > 1200);
  assert.notEqual(await firefox.text("#axis text"), "0 s");

  await firefox.open(`file://${scratch("run.html")}#view=timeline`);
  await firefox.click(".names button", "writer");
  assert.match(await firefox.text("#total"), /^38\.5 ms/);
});

test("a call graph opens fitted, zooms and searches", async () => {
  pconv(SHOP, "-n", "0.1", "-o", scratch("graph.svg"));
  await firefox.open(`file://${scratch("graph.svg")}`);
  const fits = () => {
    const { top, left, bottom, right } = document.querySelector(".graph").getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  };
  assert(await firefox.run(fits));
  const before = await widthOf(".node", "is_odd");
  await firefox.click("#zoom-in");
  assert((await widthOf(".node", "is_odd")) > 1.3 * before);
  await firefox.type("/is_odd", KEYS.enter);
  assert.match(await firefox.text(".match.current"), /is_odd/);
});

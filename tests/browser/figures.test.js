// Every view has the figures of the command that the page shows under it: with Own code on and off,
// for each event, and after a pick in the Timeline.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { browserTest, fixture, scratch } from "./harness.js";
import { pageOf, press, rowsOf, runShown } from "./pages.js";

/** What the units of the page and of the JSON are in seconds or bytes. Any other unit is a count. */
const UNITS = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9, seconds: 1, microseconds: 1e-6, nanoseconds: 1e-9 };

/** Whether a figure in the page is a value of the JSON, rounded to the digits that it has. */
function isShown(text, value, { event }) {
  const [, digits = "0", unit] = /(-?\d[\d,.]*) ?(\S*)/.exec(text) ?? [];
  const step = 10 ** -(digits.split(".")[1]?.length ?? 0);
  const expected = (value * (UNITS[event.unit] ?? 1)) / (UNITS[unit] ?? 1);
  return Math.abs(Number(digits.replaceAll(",", "")) - expected) <= step * 0.5001;
}

/** Whether a label in the page can be that of a function of the JSON. A label may add a module or a line. */
function isLabel(label, { name }) {
  const ownName = label.replace(/:\d+$| \(.*\)$/, "").split(/[.:]/).at(-1);
  return name.includes(ownName);
}

function assertSome(candidates, isIt, what) {
  assert(candidates.some(isIt), `the command has nothing like ${JSON.stringify(what)}`);
}

/** Reads a page, and runs the commands that it shows. */
class Reader {
  #answers = new Map();

  constructor(page) {
    this.page = page;
  }

  /** Changes the state as a link would, and gives the command under the view. */
  show(changes) {
    return this.page.evaluate(async (wanted) => {
      const state = new URLSearchParams(location.hash.slice(1));
      for (const [key, value] of Object.entries(wanted)) state.set(key, value);
      history.replaceState(null, "", `#${state}`);
      dispatchEvent(new PopStateEvent("popstate"));
      return document.querySelector("footer code").textContent;
    }, changes);
  }

  json(command, ...more) {
    const key = [command, ...more].join(" ");
    if (!this.#answers.has(key)) this.#answers.set(key, JSON.parse(runShown(command, scratch(""), ...more, "-t", "json")));
    return this.#answers.get(key);
  }

  /** The nodes of the tree that a picture's command draws. */
  treeOf(command) {
    return this.json(`${command.replace("pconv", "pconv tree").replace(/ (--reverse )?-o \S+$/, "")} --unfold`);
  }

  async assertTotal(json) {
    const shown = await this.page.textContent("#total");
    assert(isShown(shown, json.total, json), `${shown} for ${json.total}`);
  }

  /** Zooms down the widest frames by keyboard, and gives the label and the figure of each. */
  async widestPath(depth) {
    const path = [];
    while (path.length < depth) {
      await press(this.page, "ArrowDown", "Enter");
      const [label, figure] = await this.page.$$eval(".view:not([hidden]) > .toolbar .crumbs > *", (all) => all.slice(-2).map((it) => it.textContent));
      path.push({ label, figure });
    }
    return path;
  }
}

const CHECKS = {
  async summary(reader) {
    const json = reader.json(await reader.show({ view: "" }));
    await reader.assertTotal(json);
    const own = await rowsOf(reader.page, "Own code");
    assert(own.length > 0);
    own.forEach((row, rank) => assert(isShown(row.charged, json.own[rank].charged, json), JSON.stringify(row)));
    const hottest = await rowsOf(reader.page, "Hottest by self");
    json.hottest.forEach(({ self }, rank) => assert(isShown(hottest[rank].self, self, json)));
    for (const row of await rowsOf(reader.page, "Hot path")) {
      assertSome(json.hot_path, (step) => isLabel(row.name, step) && isShown(row.total, step.total, json), row);
    }
    for (const entry of await reader.page.locator(".packages button").allTextContents()) {
      const [, name, share] = /^(.*) ~?([\d.]+)%$/.exec(entry);
      assertSome(json.packages, (it) => it.name === name && Math.abs((100 * it.self) / json.total - share) < 0.0051, entry);
    }
  },

  async functions(reader, scene) {
    const command = await reader.show({ view: "functions" });
    const flags = ["own", "time", "thread", "label"].filter((key) => scene[key]).map((key) => (key === "own" ? "mine" : key));
    assert.deepEqual(command.match(/(?<=--)(mine|time|thread|label)/g)?.sort() ?? [], flags.sort());
    const json = reader.json(command, "-r", "-1", "--callers");
    await reader.assertTotal(json);
    const rows = await rowsOf(reader.page, "Functions");
    rows.forEach((row, rank) => {
      assert(isShown(row.self, json.functions[rank].self, json), `rank ${rank}`);
      const isIt = (it) => isLabel(row.name, it) && isShown(row.self, it.self, json) && isShown(row.total, it.total, json);
      assertSome(json.functions, isIt, row);
    });
    await press(reader.page, "Home");
    const callers = json.functions.filter(({ self }) => self === json.functions[0].self).flatMap((it) => it.callers);
    for (const row of (await rowsOf(reader.page, "Callers")).filter(({ name }) => name !== "entered from outside")) {
      assertSome(callers, (it) => isLabel(row.name, it) && isShown(row.total, it.total, json), row);
    }

    const tree = reader.json(await reader.show({ view: "sandwich" }));
    const [root] = tree.nodes;
    assert(isShown(await reader.page.textContent(".sandwich output"), root.total, tree));
    const { x, y, height } = await reader.page.locator("[aria-label='Merged callers'] canvas").boundingBox();
    await reader.page.mouse.move(x + 2, y + height - 27);
    if (tree.nodes.length > 1) assert(isShown(await reader.page.textContent("#tooltip dd"), tree.nodes[1].total, tree));
  },

  async graph(reader) {
    runShown(await reader.show({ view: "graph" }), scratch(""));
    const [ours, theirs] = await reader.page.evaluate((svg) => {
      const texts = (picture) => [...picture.querySelectorAll(":is(.node, .edge) text")].map((text) => text.textContent).sort();
      return [document.querySelector("#views > .view:not([hidden]) svg"), new DOMParser().parseFromString(svg, "image/svg+xml")].map(texts);
    }, readFileSync(scratch("graph.svg"), "utf8"));
    assert(ours.length > 2);
    assert.deepEqual(ours, theirs);
  },

  async pictures(reader) {
    for (const view of ["flame", "treemap"]) {
      const command = await reader.show({ view, zoom: "", fn: "" });
      const tree = view === "flame" ? reader.treeOf(command) : reader.json(command);
      await reader.assertTotal(tree);
      for (const { label, figure } of await reader.widestPath(2)) {
        if (label !== "all") assertSome(tree.nodes, (node) => isLabel(label, node) && isShown(figure, node.total, tree), { label, figure });
        else assert(isShown(figure, tree.total, tree));
      }
    }
    const packages = reader.json(await reader.show({ view: "treemap", map: "packages", zoom: "", fn: "" }));
    const [{ label, figure }] = await reader.widestPath(1);
    assertSome(packages.functions, (it) => it.name === label && isShown(figure, it.self, packages), { label, figure });
  },

  async callTree(reader) {
    const command = await reader.show({ view: "tree", fold: "none" });
    const tree = reader.json(command);
    const levels = await reader.page.$$eval(".call-tree .rows .row", (rows) => rows.map((row) => Number(row.ariaLevel)));
    // By level, the nodes that the last row of that level can be. Equal siblings may be in any order.
    const parents = [[null]];
    (await rowsOf(reader.page, "Call tree")).forEach((row, at) => {
      const isIt = (node) => isLabel(row.name, node) && isShown(row.total, node.total, tree) && isShown(row.self, node.self, tree);
      parents[levels[at]] = tree.nodes.filter((node) => parents[levels[at] - 1].includes(node.parent) && isIt(node)).map(({ id }) => id);
      assert(parents[levels[at]].length > 0, `the command has nothing like ${JSON.stringify(row)}`);
    });

    await reader.show({ stacks: "bottom-up" });
    const top = reader.json(command.replace("pconv tree", "pconv top").replace(" --unfold", ""), "-r", "-1", "--callers");
    assert(isShown((await rowsOf(reader.page, "Call tree"))[0].total, top.functions[0].self, top));
  },

  async timeline(reader) {
    if (await reader.page.isHidden("#tabs :text('Timeline')")) return;
    const command = await reader.show({ view: "timeline" });
    await reader.assertTotal(reader.json(command.replace(/^pconv( top)?/, "pconv top").replace(/ -o \S+$/, ""), "-r", "-1", "--callers"));
  },
};

for (const [input, pick] of [
  ["pstats/shop-py3.11.pstats", undefined],
  ["cpuprofile/app.cpuprofile", { time: "100ms..300ms" }],
  ["timeline/tenants.pb.gz", { label: "tenant=acme" }],
  ["timeline/workers.perf.txt.gz", { time: "0.4s..1.3s", thread: "reader (10525)" }],
]) {
  browserTest(`every view of ${input} has the figures of its command`, async (open) => {
    copyFileSync(fixture(input), scratch(basename(input)));
    const page = await open(pageOf(scratch(basename(input))));
    const reader = new Reader(page);
    assert(await page.isVisible("#own"));
    const events = await page.$$eval("#event option", (options) => options.map(({ value }) => value));
    const scenes = events.flatMap((event) => ["", "1"].flatMap((own) => (pick ? [{}, pick] : [{}]).map((picked) => ({ event, own, ...picked }))));
    for (const scene of scenes) {
      for (const [name, check] of Object.entries(CHECKS)) {
        await reader.show({ time: "", thread: "", label: "", fn: "", zoom: "", map: "", stacks: "", ...scene });
        await check(reader, scene).catch((error) => assert.fail(`${name} of ${JSON.stringify(scene)}: ${error.stack}`));
      }
    }
  });
}

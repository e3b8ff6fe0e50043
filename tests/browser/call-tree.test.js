// The Call tree view, and the merged callers and callees of a function.

import assert from "node:assert/strict";
import { browserTest } from "./harness.js";
import { absence, isInSight, pageOf, press, rowsOf, selection, stacks } from "./pages.js";

const own = (name) => `${name} (/srv/shop/${name}.py:1)`;
const library = (name) => `${name} (/venv/lib/python3.11/site-packages/django/${name}.py:1)`;
const CHAIN = [own("main"), ...["serve", "route", "guard", "call"].map(library), own("view")].join(";");
const WEB = stacks(`${CHAIN};${own("query")} 700\n${CHAIN} 100\n${own("main")};${own("setup")};${own("query")} 200\n`);
const SHARED = stacks("main;load;parse;lex 30\nmain;load;parse 5\nmain;check;parse;lex 20\nmain;check;parse;parse;lex 10\nmain;rest 35\n");

/** Each row as its indentation, whether it is open, the frames folded into it, its name and its total. */
const outline = (page) =>
  page.$$eval("[aria-label='Call tree'] .rows .row", (rows) =>
    rows.map((row) => {
      const state = { true: "-", false: "+" }[row.ariaExpanded] ?? "";
      const folded = row.querySelector(".folded")?.dataset.count;
      const [name, total] = ["name", "total"].map((id) => row.querySelector(`[data-column=${id}]`).textContent);
      return `${" ".repeat(row.ariaLevel - 1)}${state}${folded ? `(${folded})` : ""}${name} ${total}`;
    }),
  );

/** What the tooltip says of the box at a share of a half's width, so many rows from the selected function. */
async function boxIn(page, half, share, rows) {
  const { x, y, width, height } = await page.locator(`[aria-label='Merged ${half}'] canvas`).boundingBox();
  await page.mouse.move(x + share * width, half === "callers" ? y + height - 9 - 18 * rows : y + 9 + 18 * rows);
  if (await page.isHidden("#tooltip")) return "";
  return `${await page.textContent("#tooltip strong")} ${await page.textContent("#tooltip dd")}`;
}

browserTest("the call tree opens along the hot path, and folds the inside of a library", async (open) => {
  const page = await open(`${pageOf(WEB)}#view=tree`);
  assert.deepEqual(await outline(page), ["-main 1,000", " -serve 800", "  -(3)view 800", "   query 700", " +setup 200"]);
  assert.deepEqual((await rowsOf(page, "Call tree")).map(({ self }) => self), ["", "", "100", "700", ""]);
  await page.click(".folded");
  const everyFrame = ["-main 1,000", " -serve 800", "  -route 800", "   -guard 800", "    -call 800", "     -view 800", "      query 700", " +setup 200"];
  assert.deepEqual(await outline(page), everyFrame);
  await page.reload();
  await page.click("text=Every frame");
  assert.deepEqual(await outline(page), everyFrame);

  await page.click("button:visible:text-is('Bottom-up')");
  assert.deepEqual(await outline(page), ["-query 900", " -view 700", "  -call 700", "   -guard 700", "    -route 700", "     -serve 700", "      main 700", " +setup 200", "+view 100"]);
});

browserTest("the call tree works by keyboard", async (open) => {
  const page = await open(`${pageOf(WEB)}#view=tree`);
  await press(page, "ArrowDown", "ArrowDown", "ArrowLeft");
  assert.deepEqual(await outline(page), ["-main 1,000", " +serve 800", " +setup 200"]);
  await press(page, "ArrowDown", "ArrowRight", "ArrowRight");
  // Of the function's two frames, the one that the keyboard is on is selected, and not the larger.
  assert.equal(await selection(page), "query");
  assert.equal(await page.textContent(".call-tree [aria-selected=true] [data-column=total]"), "200");
  await press(page, "ArrowLeft", "ArrowLeft", "ArrowLeft");
  assert.equal(await selection(page), "main");
  await press(page, "*");
  assert.equal((await outline(page))[3], "   query 700");
  await press(page, "ArrowDown", "ArrowDown", "Enter");
  assert.equal((await outline(page))[2], "  -route 800");
});

browserTest("the call tree opens to the selection and to a match, also inside a folded chain", async (open) => {
  const page = await open(`${pageOf(WEB)}#view=tree&fn=guard`);
  assert.equal(await page.textContent(".call-tree [aria-selected=true] .name"), "guard");
  const leaves = Array.from({ length: 200 }, (_, n) => `main;big;f${n} 100\n`).join("");
  const long = await open(`${pageOf(stacks(`${leaves}main;small;deep;needle 3\n`))}#view=tree`);
  await long.fill("#search", "needle");
  assert(await isInSight(long.locator("[data-found=true] .name")));
});

browserTest("the cost of frames that are left out is no self cost, and merged frames say that they lack it", async (open) => {
  const narrow = Array.from({ length: 50 }, (_, n) => `main;f${n} 1\n`).join("");
  const page = await open(`${pageOf(stacks(`main;work 1000000\nmain 7\n${narrow}`))}#view=tree`);
  assert.deepEqual((await rowsOf(page, "Call tree")).map(({ name, self }) => `${name} ${self}`), ["main 7", "work 1,000,000"]);

  const scattered = Array.from({ length: 50 }, (_, n) => `main;f${n};helper 1\n`).join("");
  const merged = await open(`${pageOf(stacks(`main;work 1000000\nmain;helper 100\n${scattered}`))}#view=sandwich&fn=helper`);
  assert.match(await merged.textContent(".sandwich output"), /^Total 150 .* hold only 100 /);
});

browserTest("the call tree of a comparison follows the change, and has removed frames", async (open) => {
  const [base, now] = ["main;steady;a 900\nmain;old;gone 60\n", "main;steady;a 900\nmain;fresh 10\n"].map((text) => stacks(text));
  const page = await open(`${pageOf("diff", base, now)}#view=tree`);
  const rows = (await rowsOf(page, "Call tree")).map((row) => `${row.name} ${row["total-change"]}`);
  assert.deepEqual(rows, ["main -50", "old -60", "gone -60", "fresh +10", "steady 0"]);
  await page.goto(`${pageOf("diff", base, now)}#view=sandwich&fn=gone`);
  assert.match(await absence(page), /no cost in the new profile/);
  await page.click("#absence button");
  assert.equal(await boxIn(page, "callers", 0.5, 1), "old 60 → 0 (-60)");
});

browserTest("callers and callees are merged over every path, and recursion counts once", async (open) => {
  const page = await open(`${pageOf(SHARED)}#view=sandwich`);
  await page.click("[aria-label='Functions to choose from'] .name:has-text('parse')");
  assert.equal(await boxIn(page, "callers", 0.5, 0), "parse 65 (65.00%)");
  assert.equal(await boxIn(page, "callers", 0.2, 1), "load 35 (35.00%)");
  assert.equal(await boxIn(page, "callers", 0.8, 2), "main 30 (30.00%)");
  assert.equal(await boxIn(page, "callees", 0.2, 1), "lex 50 (50.00%)");
  assert.equal(await boxIn(page, "callees", 0.85, 1), "parse 10 (10.00%)");
  assert.equal(await boxIn(page, "callees", 0.97, 1), "");

  await boxIn(page, "callees", 0.2, 1);
  await page.mouse.down();
  await page.mouse.up();
  assert.equal(await selection(page), "lex");
  await press(page, "ArrowUp", "ArrowUp", "ArrowRight", "Enter");
  assert.equal(await selection(page), "check");
  await press(page, "ArrowDown", "Enter");
  assert.equal(await selection(page), "parse");
});

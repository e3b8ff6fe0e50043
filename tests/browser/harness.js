// What the browser tests share. tests/browser.rs runs each `*.test.js` with PCONV set to the binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
export const binary = process.env.PCONV ?? join(root, "target/debug/pconv");
const folder = mkdtempSync(join(tmpdir(), "pconv-browser-"));

export const fixture = (name) => join(root, "fixtures", name);
export const scratch = (name) => join(folder, name);

/** Runs pconv, and returns its standard output. */
export const pconv = (...args) =>
  execFileSync(binary, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });

let launched;
const browser = () => (launched ??= launch());

after(async () => {
  await (await launched)?.close();
  rmSync(folder, { recursive: true });
});

/**
 * A test whose body gets `open(pathOrUrl, pageOptions)`, which gives a Playwright page. It fails
 * if a page logs an error, shows a dialog, or asks for anything but itself or its own server.
 * That server may refuse a filter, which the browser logs too.
 */
export function browserTest(name, body) {
  test(name, async () => {
    const problems = [];
    const pages = [];
    async function open(place, options = {}) {
      const url = /^(http|file):/.test(place) ? new URL(place) : pathToFileURL(place);
      const isOwn = (asked) =>
        url.protocol === "file:" ? asked.pathname === url.pathname : asked.origin === url.origin;
      const viewport = { width: 1280, height: 800 };
      const page = await (await browser()).newPage({ viewport, ...options });
      pages.push(page);
      page.on("pageerror", (error) => problems.push(error.stack));
      page.on("console", (message) => {
        if (message.type() === "error" && !message.text().includes("status of 400")) problems.push(message.text());
      });
      page.on("dialog", (dialog) => (problems.push("a dialog opened"), dialog.dismiss()));
      page.on("request", (request) => {
        if (!isOwn(new URL(request.url()))) problems.push(`a request for ${request.url()}`);
      });
      await page.goto(url.href);
      return page;
    }
    try {
      await body(open);
    } finally {
      await Promise.all(pages.map((page) => page.close()));
      assert.deepEqual(problems, []);
    }
  });
}

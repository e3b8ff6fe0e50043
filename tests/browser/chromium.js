import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Starts the Chromium that is on the PATH, headless. */
export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((directory) => join(directory, "chromium"))
    .find(existsSync);
  assert(executablePath, "chromium is not on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

// Under `pconv serve`, follows the files as they change.

import { byId, morph } from "./dom.js";

const POLL_MS = 500;
/** A server that is suspended, or behind a broken tunnel, neither answers nor refuses. */
const STATUS_TIMEOUT_MS = 3000;
const PAGE_TIMEOUT_MS = 60_000;

/**
 * Does nothing in a page that was written to a file.
 * @param {(page: Document, successors?: (number | null)[]) => void} update Takes over the content of a
 *   newer page of this kind. `successors` has, by function of this page, its number in that one.
 */
export function followServer(update) {
  let { version } = document.body.dataset;
  if (version === undefined) return;
  const banner = byId("problem");

  async function takeOver() {
    const html = await (await fetch(".", { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) })).text();
    // Another kind of page has another script and policy.
    if (!html.includes(`\n<body class="${document.body.className}"`)) return location.reload();
    const page = new DOMParser().parseFromString(html, "text/html");
    /** @type {Record<string, (number | null)[]>} By earlier version. */
    const successors = JSON.parse(byId("successors", page).textContent ?? "");
    const ofOurs = successors[version ?? ""];
    version = page.body.dataset.version;
    morph(byId("notices"), byId("notices", page));
    update(page, ofOurs);
  }

  async function poll() {
    let problem;
    try {
      const answer = await fetch("status", { signal: AbortSignal.timeout(STATUS_TIMEOUT_MS) });
      /** @type {{version: string, problem: string | null}} */
      const status = await answer.json();
      problem = status.problem;
      if (status.version !== version) await takeOver();
    } catch {
      problem = "pconv serve has stopped, or does not answer. This is the last view that it gave.";
    }
    if (banner.textContent !== (problem ?? "")) banner.textContent = problem;
    setTimeout(poll, POLL_MS);
  }
  poll();
}

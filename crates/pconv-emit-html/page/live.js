// Under `pconv serve`, follows the files as they change.

import { byId } from "./dom.js";

const POLL_MS = 500;

/**
 * Does nothing in a page that was written to a file.
 * @param {(page: Document) => void} update Takes over the content of a newer page of this kind.
 */
export function followServer(update) {
  let { version } = document.body.dataset;
  if (version === undefined) return;
  const banner = byId("problem");

  async function poll() {
    let problem;
    try {
      /** @type {{version: string, problem: string | null}} */
      const status = await (await fetch("status")).json();
      problem = status.problem;
      if (status.version !== version) {
        const html = await (await fetch(".")).text();
        // Another kind of page has another script and policy.
        if (!html.includes(`\n<body class="${document.body.className}"`)) return location.reload();
        const page = new DOMParser().parseFromString(html, "text/html");
        version = page.body.dataset.version;
        update(page);
      }
    } catch {
      problem = "pconv serve has stopped. This is the last view that it gave.";
    }
    if (banner.textContent !== (problem ?? "")) banner.textContent = problem;
    setTimeout(poll, POLL_MS);
  }
  poll();
}

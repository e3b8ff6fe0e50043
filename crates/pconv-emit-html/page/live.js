// Under `pconv serve`, follows the files as they change.

import { byId, morph } from "./dom.js";

const POLL_MS = 500;
/** A server that is suspended, or behind a broken tunnel, neither answers nor refuses. */
const STATUS_TIMEOUT_MS = 3000;
const PAGE_TIMEOUT_MS = 60_000;

/** Whether the page comes from `pconv serve`, and not from a file. */
export const isServed = document.body.dataset.version !== undefined;

/**
 * A page that the server has sent.
 * @typedef {object} Update
 * @property {Document} page
 * @property {string} query The filters that it has.
 * @property {(number | null)[]} [successors] By function of the page before, its number in this one.
 */

/**
 * The page's own address may have filters too. They stay, but a focus in `query` replaces theirs.
 * @param {string} query
 */
function addressWith(query) {
  const [own, more] = [location.search, query].map((text) => new URLSearchParams(text));
  if (more.has("focus")) own.delete("focus");
  return `./?${new URLSearchParams([...own, ...more])}`;
}

/**
 * Fetches the page anew when the files change, or when other filters are wanted. Does nothing in a
 * page that was written to a file.
 * @param {(update: Update) => void} update Takes over the content of another page of this kind.
 * @param {() => string} wantedQuery
 * @param {(query: string, reason: string) => void} refused
 * @returns {() => void} To be called when `wantedQuery` may have changed.
 */
export function followServer(update, wantedQuery = () => "", refused = () => {}) {
  if (!isServed) return () => {};
  const banner = byId("problem");
  let shown = { version: document.body.dataset.version, query: "" };
  let latestVersion = shown.version;
  /** What was last asked for. A request that the server refused is not made again and again. */
  let asked = shown;
  let isFetching = false;

  /** @param {typeof shown} wanted */
  async function takeOver({ version, query }) {
    const answer = await fetch(addressWith(query), { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) });
    const text = await answer.text();
    if (query !== wantedQuery()) return;
    if (!answer.ok) return refused(query, text.trim());
    // Another kind of page has another script and policy.
    if (!text.includes(`\n<body class="${document.body.className}"`)) return location.reload();
    const page = new DOMParser().parseFromString(text, "text/html");
    /** @type {Record<string, (number | null)[]>} By earlier version of the page with no filters. */
    const successors = JSON.parse(byId("successors", page).textContent ?? "");
    const ofOurs = shown.query ? undefined : successors[shown.version ?? ""];
    shown = { version: page.body.dataset.version, query };
    if (latestVersion === version) latestVersion = shown.version;
    morph(byId("notices"), byId("notices", page));
    update({ page, query, successors: ofOurs });
  }

  async function catchUp() {
    const wanted = { version: latestVersion, query: wantedQuery() };
    const isWanted = (/** @type {typeof shown} */ other) => other.version === wanted.version && other.query === wanted.query;
    if (isWanted(shown)) asked = shown;
    if (isFetching || isWanted(asked)) return;
    asked = wanted;
    isFetching = true;
    try {
      await takeOver(wanted);
    } catch {
      // The next poll says that the server is gone, or else asks again.
      asked = shown;
      return;
    } finally {
      isFetching = false;
    }
    await catchUp();
  }

  async function poll() {
    let problem;
    try {
      const answer = await fetch("status", { signal: AbortSignal.timeout(STATUS_TIMEOUT_MS) });
      /** @type {{version: string, problem: string | null}} */
      const status = await answer.json();
      problem = status.problem;
      latestVersion = status.version;
      await catchUp();
    } catch {
      problem = "pconv serve has stopped, or does not answer. This is the last view that it gave.";
    }
    if (banner.textContent !== (problem ?? "")) banner.textContent = problem;
    setTimeout(poll, POLL_MS);
  }
  poll();
  return catchUp;
}

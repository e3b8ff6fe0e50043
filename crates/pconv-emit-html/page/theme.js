// Light or dark: the system's choice, until the user makes one.

import { byId } from "./dom.js";

const STORED_AS = "pconv-theme";

/** The browser's storage, which sandboxed pages may not touch. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** @param {() => void} changed */
export function startTheme(changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  let chosen = storage()?.getItem(STORED_AS);
  const apply = () => (dataset.theme = chosen ?? (system.matches ? "dark" : "light"));
  apply();
  system.addEventListener("change", () => (apply(), changed()));
  byId("theme").addEventListener("click", () => {
    chosen = dataset.theme === "dark" ? "light" : "dark";
    storage()?.setItem(STORED_AS, chosen);
    apply();
    changed();
  });
}

// The explorer: turns the state into a scene, and hands it to the view and the details.

import { Details } from "./details.js";
import { Switch, byId, onKeys, setOptions } from "./dom.js";
import { Flame } from "./flame.js";
import { counted, formatCount } from "./format.js";
import { CallGraph } from "./graph.js";
import { followServer } from "./live.js";
import { Overview } from "./overview.js";
import { Profile } from "./profile.js";
import { adjust, currentState, go, onStateChange } from "./state.js";
import { Table } from "./table.js";
import { startTheme } from "./theme.js";
import { hideTooltip } from "./tooltip.js";
import { Treemap } from "./treemap.js";

/** @import { Data, Scene, View } from "./types.js" */

/** @type {{id: string, name: string, view: View}[]} */
const VIEWS = [
  { id: "", name: "Overview", view: new Overview() },
  { id: "functions", name: "Functions", view: new Table() },
  { id: "graph", name: "Call graph", view: new CallGraph() },
  { id: "flame", name: "Flame graph", view: new Flame() },
  { id: "treemap", name: "Treemap", view: new Treemap() },
];

const search = /** @type {HTMLInputElement} */ (byId("search"));
const events = /** @type {HTMLSelectElement} */ (byId("event"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));
const details = new Details();
const tabs = new Switch(
  "View",
  VIEWS.map(({ id, name }, index) => [id, name, `${name} (${index + 1})`]),
  (view) => go({ view }),
);

/** @param {Document} page */
function readProfile(page) {
  /** @type {Data} */
  const data = JSON.parse(byId("data", page).textContent ?? "");
  const drawings = page.querySelectorAll('script[type="image/svg+xml"]');
  data.measures.flatMap(({ graphs }) => graphs).forEach((graph, index) => (graph.drawing = drawings[index]));
  return new Profile(data);
}

const currentView = () => (VIEWS.find(({ id }) => id === currentState().view) ?? VIEWS[0]).view;

let profile = readProfile(document);

function render() {
  const state = currentState();
  const { measures, firstMeasure } = profile.data;
  const measure = measures.find(({ name }) => name === state.event) ?? measures[firstMeasure];
  const scene = { profile, measure, state, selected: profile.find(state.fn), matches: profile.search(state.q) };
  hideTooltip();
  showHeader(scene);
  for (const { view } of VIEWS) view.element.hidden = view !== currentView();
  // The panel comes first, since the view takes the room that it leaves.
  details.show(scene);
  currentView().show(scene);
}

/** @param {Scene} scene */
function showHeader({ measure, state, matches }) {
  const { title, facts, measures } = profile.data;
  byId("title").textContent = byId("title").title = title;
  byId("total").textContent = measure.summary;
  byId("facts").textContent = byId("facts").title = facts.join(" · ");
  setOptions(events, measures.map(({ name, description }) => [name, description]), measure.name);
  events.hidden = measures.length < 2;
  tabs.show(state.view);
  if (search.value !== state.q) search.value = state.q;
  const all = counted(profile.all.length, "function");
  byId("found").textContent = matches ? `${formatCount(matches.reduce((sum, n) => sum + n, 0))} of ${all}` : all;
}

function listen() {
  events.addEventListener("change", () => go({ event: events.value }));
  search.addEventListener("input", () => (currentState().q ? adjust : go)({ q: search.value }));
  byId("show-help").addEventListener("click", () => help.showModal());
  help.addEventListener("click", () => help.close());
  help.addEventListener("keydown", (event) => event.stopPropagation());
  const leaveSearch = () => currentView().focus();
  onKeys(search, { Enter: leaveSearch, ArrowDown: leaveSearch, Escape: () => (go({ q: "" }), leaveSearch()) });
  const viewKeys = VIEWS.map(({ id, view }, index) => [index + 1, () => (go({ view: id }), view.focus())]);
  onKeys(document.body, {
    ...Object.fromEntries(viewKeys),
    "/": () => (search.focus(), search.select()),
    "[": () => details.focus("caller"),
    "]": () => details.focus("callee"),
    "?": () => help.showModal(),
    t: () => byId("theme").click(),
    Escape: () => {
      const { fn, q } = currentState();
      go(fn ? { fn: "" } : q ? { q: "" } : { zoom: "" });
      currentView().focus();
    },
  });
}

byId("tabs").append(tabs.element);
byId("views").append(...VIEWS.map(({ view }) => view.element), details.element);
byId("report").remove();
byId("explorer").hidden = false;
startTheme(render);
onStateChange(render);
listen();
render();
followServer((page) => {
  profile = readProfile(page);
  render();
});

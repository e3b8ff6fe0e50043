// The explorer: turns the state into a scene, and hands it to the header, the view and the details.

import { ignoreSecondClicks } from "../../pconv-emit-svg/scripts/clicks.js";
import { amend, amendVisited, currentState, go, onStateChange } from "./address.js";
import { Details } from "./details.js";
import { byId } from "./dom.js";
import { FILTERS, queryOf, undoStep } from "./filters.js";
import { Header } from "./header.js";
import { onKeys, startKeys } from "./keys.js";
import { followServer } from "./live.js";
import { readProfile } from "./profile.js";
import { samplesOf } from "./samples.js";
import { hasSelection } from "./selection.js";
import { SelectionBar } from "./selection-bar.js";
import { keepInSight } from "./sight.js";
import { startTheme } from "./theme.js";
import { hideTooltip } from "./tooltip.js";
import { Trail } from "./trail.js";
import { CommandLine, commandOfView } from "./view-command.js";
import { VIEWS } from "./views.js";

/** @import { Update } from "./live.js" */
/** @import { Cause, Scene } from "./types.js" */

let whole = readProfile(document);
/** The filters that the server has applied to it. */
let appliedQuery = "";
/** The filters of the profile in which the state's keys name functions. Filters can change a key. */
let queryOfKeys = queryOf(currentState());

const offeredViews = () => VIEWS.filter(({ isOffered }) => isOffered?.(currentProfile()) ?? true);
const currentProfile = () => (currentState().own && whole.own) || whole;
const currentRow = () => offeredViews().find(({ id }) => id === currentState().view) ?? VIEWS[0];
const currentView = () => currentRow().view;
const focusView = () => currentView().mainPart.focus({ preventScroll: true });

const header = new Header(currentView, focusView);
const details = new Details();
const selectionBar = new SelectionBar();
const trail = new Trail();
const commandLine = new CommandLine();

/** @returns {Scene} */
function currentScene() {
  const state = currentState();
  let profile = currentProfile();
  const { measures, firstMeasure } = profile.data;
  let measure = measures.find(({ name }) => name === state.event) ?? measures[firstMeasure];
  if (hasSelection(state) && currentRow().followsSamples) {
    profile = samplesOf(profile)?.selected(state, measure) ?? profile;
    measure = profile.data.measures[measures.indexOf(measure)];
  }
  return { profile, measure, state, selected: profile.find(state.fn), matches: profile.search(state.q) };
}

/** @param {Cause} cause */
function render(cause) {
  const scene = currentScene();
  const view = currentView();
  const focused = document.activeElement;
  if (cause !== "update") hideTooltip();
  header.show(scene, offeredViews(), whole.own !== null);
  selectionBar.show(scene, currentRow().followsSamples ?? false, currentRow().id === "timeline");
  trail.show(scene, appliedQuery);
  commandLine.show(commandOfView(scene, currentRow().id));
  for (const each of VIEWS) each.view.element.hidden = each.view !== view;
  // The panel comes first, since the view takes the room that it leaves.
  details.show(scene);
  view.show(scene);
  keepInSight(view, scene, cause);
  // A control that goes away, such as the panel's ×, hands the focus to the view.
  const hasFocus = document.activeElement !== document.body && document.activeElement?.getClientRects().length;
  if (focused !== document.body && !hasFocus) focusView();
}

/** @param {Cause} cause */
function stateChanged(cause) {
  if (cause === "choice") queryOfKeys = appliedQuery;
  else if (cause === "return" || cause === "history") queryOfKeys = queryOf(currentState());
  render(cause);
  askServer();
}

/**
 * Takes over a newer or otherwise filtered profile, in which the selection and the zoom may have other names.
 * @param {Update} arrived
 */
function update({ page, query, successors }) {
  const older = whole;
  const newer = readProfile(page);
  const rename = (/** @type {string} */ key) => {
    const index = older.find(key);
    if (index < 0) return key;
    const successor = successors ? (successors[index] ?? -1) : newer.counterpartOf(older, index);
    return successor < 0 ? key : newer.keyOf(successor);
  };
  const hasSameFilters = query === appliedQuery;
  const hasOlderKeys = queryOfKeys === appliedQuery;
  whole = newer;
  appliedQuery = queryOfKeys = query;
  if (hasSameFilters) amendVisited((state) => (queryOf(state) === query ? { fn: rename(state.fn) } : {}));

  const { fn, zoom } = currentState();
  const renamed = hasOlderKeys ? { fn: rename(fn), zoom: zoom && (currentView().zoomIn?.(currentScene(), rename) ?? zoom) } : {};
  amend(renamed, hasSameFilters ? "update" : "sight");
}

/**
 * @param {string} query
 * @param {string} reason
 */
function refused(query, reason) {
  trail.refused(query, reason);
  render("update");
}

function listen() {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").addEventListener("click", () => help.showModal());
  help.addEventListener("click", ({ target }) => {
    // A click beside the dialog counts as one on the dialog itself.
    if (target === help || target === byId("close-help")) help.close();
  });
  help.addEventListener("close", focusView);
  onKeys(help, { "?": () => help.close() });

  const changeView = (/** @type {KeyboardEvent} */ { key }) => {
    go({ view: offeredViews()[Number(key) - 1]?.id ?? currentState().view });
    focusView();
  };
  onKeys(document.body, {
    ...Object.fromEntries(VIEWS.map((_, index) => [index + 1, changeView])),
    "/": () => header.focusSearch(),
    "[": () => details.focus("caller"),
    "]": () => details.focus("callee"),
    "?": () => help.showModal(),
    ...Object.fromEntries([...FILTERS].map(([flag, { key }]) => [key, () => details.actions.filterFunction(flag)])),
    u: undoStep,
    o: () => whole.own && byId("own").click(),
    t: () => byId("theme").click(),
    Escape: () => {
      const { fn, q } = currentState();
      if (fn) go({ fn: "" });
      else if (q) go({ q: "" });
      else go({ zoom: "" });
      focusView();
    },
  });
  startKeys(() => currentView().mainPart);
  ignoreSecondClicks();
}

byId("views").prepend(...VIEWS.map(({ view }) => view.element));
byId("panes").before(trail.element, selectionBar.element);
byId("panes").append(details.handle, details.element);
byId("command").append(commandLine.element);
byId("blocked").remove();
byId("explorer").hidden = false;
startTheme(() => render("update"));
onStateChange(stateChanged);
listen();
const askServer = followServer(update, () => queryOf(currentState()), refused);
render("choice");
askServer();

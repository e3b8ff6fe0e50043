// Zoom, search and hover for a flame graph. The picture is whole without this script, which adds
// its own controls. It stands in a CDATA section, so it must not hold that section's end mark.

(() => {
  "use strict";

  /**
   * @typedef {object} Label
   * @property {string} about The whole name and paths.
   * @property {string[]} forms The name for ever narrower frames.
   *
   * @typedef {object} Frame
   * @property {SVGGElement} group
   * @property {SVGRectElement} rect
   * @property {SVGTextElement | null} text
   * @property {number} row
   * @property {number} left In billionths of the whole width.
   * @property {number} right
   * @property {Label} label
   * @property {string} tooltip
   */

  const SVG = "http://www.w3.org/2000/svg";
  const HTML = "http://www.w3.org/1999/xhtml";
  const WHOLE = 1e9;
  const COVERING = { width: "100%", height: "100%" };
  const STYLE = `
    .frame { cursor: pointer }
    .frame:hover rect { stroke: #000; stroke-width: 1 }
    .frame text, #overlay { pointer-events: none }
    .ancestor rect { fill-opacity: 0.45 }
    .ancestor text, .searching .frame text { fill: #000 }
    .searching .frame:not(.match) rect { fill: #e6e7ea }
    .searching .frame:not(.match) text { fill: #62676e }
    .searching .match rect { fill: #f58ae0 }
    #scroller { overflow: hidden auto; outline: none }
    #scroller svg { display: block }
    #controls { display: flex; gap: 8px; justify-content: flex-end; padding: 6px 12px;
      font-size: 12px; white-space: nowrap }
    #controls > * { font: inherit; background: #fff; padding: 3px 8px; pointer-events: auto }
    #search, #reset { border: 1px solid #b4b8be; border-radius: 4px; min-width: 0 }
    #reset { cursor: pointer }
    #details { position: absolute; max-width: min(640px, 90%); padding: 6px 9px; border-radius: 4px;
      background: #24272c; color: #fff; font-size: 12px; line-height: 1.45;
      white-space: pre-wrap; overflow-wrap: anywhere }
    #details::first-line { font-weight: bold }`;

  const plot = /** @type {SVGGElement} */ (document.querySelector("#frames"));
  const picture = /** @type {SVGSVGElement} */ (plot.ownerSVGElement);
  const margin = Number(plot.dataset.margin);
  const padding = Number(plot.dataset.padding);
  const isDocument = picture.parentNode === document;
  const ruler = /** @type {CanvasRenderingContext2D} */ (
    /** @type {HTMLCanvasElement} */ (document.createElementNS(HTML, "canvas")).getContext("2d")
  );
  ruler.font = `${picture.getAttribute("font-size")}px ${picture.getAttribute("font-family")}`;

  const labels = Array.from(picture.querySelectorAll("#labels > *"), (label) => ({
    about: label.getAttribute("about") ?? "",
    forms: Array.from(label.children, (form) => form.textContent ?? ""),
  }));
  const frames = Array.from(plot.querySelectorAll("g"), readFrame);
  const frameOf = new Map(frames.map((frame) => [/** @type {Node} */ (frame.group), frame]));
  /** @type {Frame | undefined} */
  let zoomed;

  add(picture, SVG, "style", {}).textContent = STYLE;
  if (isDocument && plot.dataset.fluid === "true") {
    picture.setAttribute("width", "100%");
    picture.removeAttribute("viewBox");
  }
  const isTall = isDocument && picture.height.baseVal.value > innerHeight;
  const canvas = isTall ? makeScroller() : picture;
  const overlay = add(picture, SVG, "foreignObject", { id: "overlay", ...COVERING });
  const controls = add(overlay, HTML, "div", { id: "controls" });
  const matched = add(controls, HTML, "span", { id: "matched", role: "status", hidden: "" });
  const reset = add(controls, HTML, "button", { id: "reset", hidden: "" });
  const searchBox = /** @type {HTMLInputElement} */ (
    add(controls, HTML, "input", { id: "search", type: "search", placeholder: "Search ( / )" })
  );
  const details = /** @type {HTMLElement} */ (
    add(overlay, HTML, "div", { id: "details", hidden: "" })
  );
  reset.textContent = "Reset zoom";

  /**
   * @param {SVGGElement} group
   * @returns {Frame}
   */
  function readFrame(group) {
    const [row = 0, left = 0, right = 0, label = 0] = (group.dataset.at ?? "").split(" ").map(Number);
    const title = group.querySelector("title");
    // The browser's own tooltip would cover ours.
    title?.remove();
    const rect = /** @type {SVGRectElement} */ (group.querySelector("rect"));
    const text = group.querySelector("text");
    const tooltip = title?.textContent ?? "";
    return { group, rect, text, row, left, right, tooltip, label: labels[label] ?? noLabel() };
  }

  /** @returns {Label} */
  function noLabel() {
    return { about: "", forms: [] };
  }

  /**
   * @param {Element} parent
   * @param {string} namespace
   * @param {string} name
   * @param {Record<string, string | number>} attributes
   * @returns {Element}
   */
  function add(parent, namespace, name, attributes) {
    const element = document.createElementNS(namespace, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
    return parent.appendChild(element);
  }

  /**
   * Moves the frames to a box that scrolls under the heading, and shows their root.
   * @returns {SVGSVGElement} The picture inside that box.
   */
  function makeScroller() {
    const top = Number(plot.dataset.top);
    const height = picture.height.baseVal.value - top;
    picture.setAttribute("height", "100%");
    picture.removeAttribute("viewBox");
    const holder = add(picture, SVG, "foreignObject", COVERING);
    const style = `margin-top: ${top}px; height: calc(100% - ${top}px)`;
    const scroller = /** @type {HTMLElement} */ (
      add(holder, HTML, "div", { id: "scroller", tabindex: 0, style })
    );
    const inner = add(scroller, SVG, "svg", { width: "100%", height });
    if (plot.dataset.inverted !== "true") scroller.scrollTop = height;
    plot.setAttribute("transform", `translate(0 ${-top})`);
    inner.append(plot);
    scroller.focus({ preventScroll: true });
    return /** @type {SVGSVGElement} */ (inner);
  }

  /**
   * The longest form of a label that fits, else the start of the shortest.
   * @param {Label} label
   * @param {number} room
   * @returns {string}
   */
  function fit({ forms }, room) {
    const fits = (/** @type {string} */ text) => ruler.measureText(text).width <= room;
    const whole = forms.find(fits);
    if (whole !== undefined) return whole;
    const letters = Array.from(forms.at(-1) ?? "");
    const start = (/** @type {number} */ count) => `${letters.slice(0, count).join("")}…`;
    let [low, high] = [0, letters.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      [low, high] = fits(start(middle)) ? [middle, high] : [low, middle];
    }
    return low > 0 ? start(low) : "";
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} width
   */
  function place(frame, x, width) {
    frame.rect.setAttribute("x", String(x));
    frame.rect.setAttribute("width", String(width - Math.min(Number(plot.dataset.gap), width / 5)));
    const room = width - 2 * padding;
    if (room < Number(plot.dataset.narrowestText)) {
      frame.text?.replaceChildren();
      return;
    }
    frame.text ??= /** @type {SVGTextElement} */ (
      add(frame.group, SVG, "text", {
        y: frame.rect.y.baseVal.value + Number(plot.dataset.baseline),
        fill: isDark(frame.rect.getAttribute("fill") ?? "") ? "#fff" : "#000",
      })
    );
    frame.text.setAttribute("x", String(x + padding));
    frame.text.textContent = fit(frame.label, room);
  }

  /**
   * @param {string} color As `#rrggbb`.
   * @returns {boolean}
   */
  function isDark(color) {
    const light = (/** @type {number} */ at) => (parseInt(color.slice(at, at + 2), 16) / 255) ** 2.2;
    return 0.2126 * light(1) + 0.7152 * light(3) + 0.0722 * light(5) < 0.18;
  }

  /** Lays the frames out for the present zoom and width. */
  function layOut() {
    const width = Math.max(canvas.width.baseVal.value - 2 * margin, 1);
    const { row, left, right } = zoomed ?? { row: 0, left: 0, right: WHOLE };
    const scale = width / Math.max(right - left, 1);
    for (const frame of frames) {
      const [from, to] = [Math.max(frame.left, left), Math.min(frame.right, right)];
      // Edges are rounded, so a neighbour may overlap by a billionth.
      const isShown = to - from > 1 || frame === zoomed;
      frame.group.style.display = isShown ? "" : "none";
      frame.group.classList.toggle("ancestor", frame.row < row);
      if (isShown) place(frame, margin + (from - left) * scale, (to - from) * scale);
    }
    reset.toggleAttribute("hidden", zoomed === undefined);
  }

  /** @param {Frame | undefined} frame */
  function zoom(frame) {
    const isWhole = frame?.row === 0 && frame.right - frame.left >= WHOLE;
    zoomed = isWhole ? undefined : frame;
    layOut();
  }

  /**
   * A query is plain text, or else a regular expression. Case counts only if it has a capital.
   * @param {string} query
   * @returns {(text: string) => boolean}
   */
  function matcher(query) {
    const hasCapital = query !== query.toLowerCase();
    const contains = (/** @type {string} */ text) =>
      (hasCapital ? text : text.toLowerCase()).includes(query);
    try {
      const pattern = new RegExp(query, hasCapital ? "m" : "im");
      return (text) => contains(text) || pattern.test(text);
    } catch {
      return contains;
    }
  }

  /** Marks the frames that match the search box, and says how much of the width they cover. */
  function search() {
    const query = searchBox.value;
    const matches = matcher(query);
    const wanted = new Set(labels.filter((label) => query !== "" && matches(label.about)));
    for (const frame of frames) frame.group.classList.toggle("match", wanted.has(frame.label));
    const found = frames.filter((frame) => wanted.has(frame.label)).sort((a, b) => a.left - b.left);
    let [covered, end] = [0, 0];
    for (const { left, right } of found) {
      covered += Math.max(right - Math.max(left, end), 0);
      end = Math.max(end, right);
    }
    plot.classList.toggle("searching", query !== "");
    matched.toggleAttribute("hidden", query === "");
    matched.textContent =
      found.length === 0 ? "No match" : `Matched ${((100 * covered) / WHOLE).toFixed(2)}%`;
  }

  /**
   * @param {Event} event
   * @returns {Frame | undefined}
   */
  function frameAt(event) {
    const group = event.target instanceof Element ? event.target.closest(".frame") : null;
    return group ? frameOf.get(group) : undefined;
  }

  /** @param {MouseEvent} event */
  function showDetails(event) {
    const frame = frameAt(event);
    details.hidden = frame === undefined;
    if (frame === undefined) return;
    details.textContent = frame.tooltip;
    details.style.left = "0";
    const box = picture.getBoundingClientRect();
    const [wide, tall] = [details.offsetWidth, details.offsetHeight];
    const x = Math.min(event.clientX + 14, Math.min(box.right, innerWidth) - wide - margin);
    const fitsBelow = event.clientY + 18 + tall < Math.min(box.bottom, innerHeight);
    const y = fitsBelow ? event.clientY + 18 : event.clientY - tall - 12;
    details.style.left = `${Math.max(x - box.left, 0)}px`;
    details.style.top = `${Math.max(y - box.top, 0)}px`;
  }

  /** @param {KeyboardEvent} event */
  function pressKey(event) {
    const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
    if (isFind || (event.key === "/" && event.target !== searchBox)) {
      event.preventDefault();
      searchBox.focus({ preventScroll: true });
      searchBox.select();
    } else if (event.key === "Escape" && searchBox.value !== "") {
      searchBox.value = "";
      search();
    } else if (event.key === "Escape") {
      zoom(undefined);
    }
  }

  plot.addEventListener("click", (event) => zoom(frameAt(event) ?? zoomed));
  picture.addEventListener("mousemove", showDetails);
  picture.addEventListener("mouseleave", () => (details.hidden = true));
  reset.addEventListener("click", () => zoom(undefined));
  searchBox.addEventListener("input", search);
  addEventListener("keydown", pressKey);
  addEventListener("resize", layOut);
  layOut();
})();

// Pan and zoom for an SVG that is larger than its window.

const LARGEST_SCALE = 6;
const LEAST_FIT = 0.8;
const LARGEST_FIT = 1.5;
/** Labels can be read from here on. */
const READABLE_SCALE = 0.8;
const KEY_PAN = 80;
/** A press that moves less than this is a click. */
const DRAG_DISTANCE = 4;

export const ZOOM_STEP = 1.4;

export class Viewport {
  /** @type {SVGSVGElement | undefined} */
  #svg;
  #size = { width: 1, height: 1 };
  /** The point of the drawing at the window's top left corner, and pixels per unit. */
  #camera = { x: 0, y: 0, scale: 1 };
  /** Until the user moves it, the drawing follows the window's size. */
  #isFitted = true;
  /** The same for one that shows its whole width, but not its whole height. */
  #isAtStart = false;
  /** A frame in another page, such as a notebook's, gets its size only after its script has run. */
  #awaitsSize = false;
  /** @type {SVGGraphicsElement | undefined} Where a drawing opens that is too large to read whole. */
  #firstPart;

  /** @type {Map<number, {x: number, y: number}>} Where each pressed pointer last was. */
  #pointers = new Map();
  #isDragging = false;

  /** @type {Record<string, () => void>} What each key does, for whoever listens for keys. */
  keys = {
    ArrowLeft: () => this.#pan(KEY_PAN, 0),
    ArrowRight: () => this.#pan(-KEY_PAN, 0),
    ArrowUp: () => this.#pan(0, KEY_PAN),
    ArrowDown: () => this.#pan(0, -KEY_PAN),
    "+": () => this.zoom(ZOOM_STEP),
    "=": () => this.zoom(ZOOM_STEP),
    "-": () => this.zoom(1 / ZOOM_STEP),
    0: () => this.fit(),
  };

  /**
   * @param {HTMLElement} element The window.
   * @param {(target: Element) => void} click
   */
  constructor(element, click) {
    this.element = element;
    new ResizeObserver(() => {
      if (this.#awaitsSize || this.#isAtStart) this.#start();
      else if (this.#isFitted) this.fit();
      else this.#apply();
    }).observe(element);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("pointerdown", ({ button, pointerId, clientX, clientY }) => {
      if (button !== 0) return;
      this.#pointers.set(pointerId, { x: clientX, y: clientY });
      this.#isDragging = this.#pointers.size > 1;
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", ({ pointerId }) => this.#pointers.delete(pointerId));
    addEventListener("pointercancel", ({ pointerId }) => this.#pointers.delete(pointerId));
    element.addEventListener("click", ({ target }) => {
      if (!this.#isDragging && target instanceof Element) click(target);
    });
  }

  /**
   * @param {SVGSVGElement} svg
   * @param {boolean} keepsCamera
   * @param {SVGGraphicsElement} [firstPart] With none, it opens at its top, and neither side is cut off.
   */
  show(svg, keepsCamera, firstPart) {
    this.#firstPart = firstPart;
    const { width, height } = svg.viewBox.baseVal;
    this.#size = { width, height };
    this.#svg = svg;
    this.element.replaceChildren(svg);
    if (keepsCamera && !this.#isFitted && !this.#isAtStart) this.#apply();
    else this.#start();
  }

  /** Shows the whole drawing if it can then be read, and else its first part and what is under that. */
  #start() {
    this.#awaitsSize = this.element.clientWidth === 0;
    if (this.#awaitsSize) return;
    if (this.#fittingScale() >= LEAST_FIT) return this.fit();
    const { clientWidth, clientHeight } = this.element;
    const wholeWidth = clientWidth / this.#size.width;
    const scale = this.#firstPart ? Math.max(LEAST_FIT, Math.min(1, wholeWidth)) : Math.min(LEAST_FIT, wholeWidth);
    const [width, height] = [clientWidth / scale, clientHeight / scale];
    const first = this.#firstPart?.getBBox() ?? { x: 0, y: 0, width: 0 };
    const within = (/** @type {number} */ wanted, /** @type {number} */ spare) =>
      spare < 0 ? spare / 2 : Math.min(Math.max(0, wanted), spare);
    const x = within(first.x + (first.width - width) / 2, this.#size.width - width);
    this.#moveTo({ x, y: within(first.y - height / 4, this.#size.height - height), scale });
    this.#isAtStart = !this.#firstPart;
  }

  #fittingScale() {
    const { clientWidth, clientHeight } = this.element;
    return Math.min(LARGEST_FIT, clientWidth / this.#size.width, clientHeight / this.#size.height);
  }

  fit() {
    this.#centre(this.#size.width / 2, this.#size.height / 2, this.#fittingScale());
    this.#isFitted = true;
  }

  /**
   * Brings a part of the drawing into the window, large enough to read.
   * @param {SVGGraphicsElement} part
   */
  reveal(part) {
    if (this.#isFitted) this.fit();
    else if (this.#isAtStart) this.#start();
    const [own, outer] = [part, this.element].map((each) => each.getBoundingClientRect());
    const isInside = own.left >= outer.left && own.right <= outer.right && own.top >= outer.top && own.bottom <= outer.bottom;
    if (isInside && (this.#camera.scale >= READABLE_SCALE || !this.#firstPart)) return;
    const { x, y, width, height } = part.getBBox();
    if (this.#isAtStart) return this.#centre(this.#size.width / 2, y + height / 2, this.#camera.scale);
    const scale = Math.min(Math.max(this.#camera.scale, READABLE_SCALE), outer.width / width);
    this.#centre(x + width / 2, y + height / 2, scale);
  }

  /**
   * Zooms around a point of the window.
   * @param {number} factor
   */
  zoom(factor, left = this.element.clientWidth / 2, top = this.element.clientHeight / 2) {
    const { x, y, scale: before } = this.#camera;
    const scale = Math.min(LARGEST_SCALE, Math.max(this.#fittingScale() / 2, before * factor));
    this.#moveTo({ x: x + left / before - left / scale, y: y + top / before - top / scale, scale });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #centre(x, y, scale) {
    const { clientWidth, clientHeight } = this.element;
    this.#moveTo({ x: x - clientWidth / scale / 2, y: y - clientHeight / scale / 2, scale });
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #pan(right, down) {
    const { x, y, scale } = this.#camera;
    this.#moveTo({ x: x - right / scale, y: y - down / scale, scale });
  }

  /** @param {{x: number, y: number, scale: number}} camera */
  #moveTo(camera) {
    this.#camera = camera;
    this.#isFitted = this.#isAtStart = false;
    this.#apply();
  }

  #apply() {
    const { clientWidth, clientHeight } = this.element;
    const { x, y, scale } = this.#camera;
    if (scale > 0) this.#svg?.setAttribute("viewBox", `${x} ${y} ${clientWidth / scale} ${clientHeight / scale}`);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const { left, top } = this.element.getBoundingClientRect();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
    // A pinch arrives as small steps with the control key.
    const factor = Math.exp(-pixels / (event.ctrlKey ? 100 : 400));
    this.zoom(factor, event.clientX - left, event.clientY - top);
  }

  /**
   * One pointer pans, and two pinch.
   * @param {PointerEvent} event
   */
  #drag({ pointerId, clientX: x, clientY: y }) {
    const last = this.#pointers.get(pointerId);
    if (!last || (!this.#isDragging && Math.hypot(x - last.x, y - last.y) < DRAG_DISTANCE)) return;
    this.#isDragging = true;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    this.#pointers.set(pointerId, { x, y });
    if (!other) return this.#pan(x - last.x, y - last.y);
    const { left, top } = this.element.getBoundingClientRect();
    const factor = Math.hypot(x - other.x, y - other.y) / Math.max(1, Math.hypot(last.x - other.x, last.y - other.y));
    this.zoom(factor, other.x - left, other.y - top);
  }
}

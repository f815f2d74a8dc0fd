// Pans and zooms, by mouse, touch or call.

/** @import { Bounds, Point } from "../common/arithmetic.js" */
import { axes, clamp } from "../common/arithmetic.js";

/** Further out than this, text cannot be read, and only the tree's shape is drawn. */
export const DETAIL_ZOOM = 0.3;
export const EDGE_MARGIN = 12;
const MAX_ZOOM = 3;
const DRAG_START = 4;

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Viewport {
  zoom = 1;
  /** @type {Point} */
  offset = [0, 0];
  /** @type {Point} The size of the whole tree. */
  content = [1, 1];
  /** Whether the last press moved, and so was no click. */
  dragged = false;

  /**
   * @param {SVGSVGElement} element
   * @param {() => void} onChange
   * @param {AbortSignal} signal Ends the listening to the window.
   */
  constructor(element, onChange, signal) {
    this.element = element;
    this.onChange = onChange;
    this.followPointers(signal);
    element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
  }

  /** @returns {Point} */
  get size() {
    const { width, height } = this.element.getBoundingClientRect();
    return [width, height];
  }

  get fittingZooms() {
    const { size, content } = this;
    return axes((axis) => Math.max(size[axis] - 2 * EDGE_MARGIN, 1) / content[axis]);
  }

  /** Far out, the short side stops shrinking: a tree of 2,000 leaves would be a line. */
  get scale() {
    return this.fittingZooms.map((fitting) => Math.max(this.zoom, Math.min(fitting, DETAIL_ZOOM)));
  }

  /** @param {Point} point */
  toWorld(point) {
    const { scale } = this;
    return axes((axis) => (point[axis] - this.offset[axis]) / scale[axis]);
  }

  /** @param {Point} point */
  toScreen(point) {
    const { scale } = this;
    return axes((axis) => point[axis] * scale[axis] + this.offset[axis]);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /**
   * Moves a point of the tree to a point of the screen.
   * @param {Point} world
   * @param {Point} screen
   */
  pin(world, screen) {
    const now = this.toScreen(world);
    this.pan(axes((axis) => screen[axis] - now[axis]));
  }

  /** @param {Point} by */
  pan(by) {
    this.offset = axes((axis) => this.offset[axis] + by[axis]);
    this.onChange();
  }

  /** Stops a pan or a zoom from leaving the tree behind. One that fits stays whole. */
  keepInSight() {
    const { size, scale, content } = this;
    this.offset = axes((axis) => {
      const spare = size[axis] - content[axis] * scale[axis];
      if (spare >= 0) return clamp(this.offset[axis], 0, spare);
      return clamp(this.offset[axis], spare - size[axis] / 2, size[axis] / 2);
    });
    this.onChange();
  }

  /**
   * Whether a point of the screen is in the canvas.
   * @param {Point} point
   */
  shows(point) {
    return this.size.every((length, axis) => point[axis] >= 0 && point[axis] <= length);
  }

  /** @param {Point} by */
  panByHand(by) {
    this.pan(by);
    this.keepInSight();
  }

  /**
   * @param {number} factor
   * @param {Point} about The point of the screen that stays where it is.
   */
  zoomBy(factor, about) {
    const world = this.toWorld(about);
    this.zoom = clamp(this.zoom * factor, Math.min(...this.fittingZooms, DETAIL_ZOOM), MAX_ZOOM);
    this.pin(world, about);
    this.keepInSight();
  }

  /**
   * Centres a region, zoomed to fit if that is within the limits.
   * @param {Bounds} region
   * @param {number} minZoom
   * @param {number} maxZoom
   */
  frame([low, high], minZoom, maxZoom) {
    const { size } = this;
    const zooms = axes(
      (axis) => Math.max(size[axis] - 2 * EDGE_MARGIN, 1) / (high[axis] - low[axis]),
    );
    this.zoom = clamp(Math.min(...zooms), minZoom, maxZoom);
    this.pin(
      axes((axis) => (low[axis] + high[axis]) / 2),
      axes((axis) => size[axis] / 2),
    );
  }

  /**
   * Pans no more than it takes to see a region.
   * @param {Bounds} region
   */
  bringIn(region) {
    const { size } = this;
    const [from, to] = region.map((corner) => this.toScreen(corner));
    const back = axes((axis) => Math.min(size[axis] - EDGE_MARGIN - to[axis], 0));
    this.pan(axes((axis) => Math.max(EDGE_MARGIN - from[axis], back[axis])));
  }

  /**
   * A plain turn of the wheel is left to scroll the page.
   * @param {WheelEvent} event
   */
  onWheel(event) {
    const pixels = event.deltaMode ? 16 : 1;
    if (event.ctrlKey || event.metaKey) {
      const step = clamp(-event.deltaY * pixels * 0.01, -0.3, 0.3);
      this.zoomBy(Math.exp(step), this.pointOf(event));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.panByHand([-event.deltaX * pixels, 0]);
    } else return;
    event.preventDefault();
  }

  /** @param {AbortSignal} signal */
  followPointers(signal) {
    /** @type {Map<number, Point>} Where each pointer that is down was last seen. */
    const pressed = new Map();
    this.element.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.dragged = pressed.size > 0;
      pressed.set(event.pointerId, this.pointOf(event));
    });
    /** @param {PointerEvent} event */
    const move = (event) => {
      const from = pressed.get(event.pointerId);
      if (!from) return;
      const to = this.pointOf(event);
      if (!this.dragged && distance(from, to) < DRAG_START) return;
      this.dragged = true;
      pressed.set(event.pointerId, to);
      const other = [...pressed.values()].find((point) => point !== to);
      if (other) this.zoomBy(distance(to, other) / Math.max(distance(from, other), 1), other);
      else this.panByHand(axes((axis) => to[axis] - from[axis]));
    };
    /** @param {PointerEvent} event */
    const release = (event) => pressed.delete(event.pointerId);
    window.addEventListener("pointermove", move, { signal });
    window.addEventListener("pointerup", release, { signal });
    window.addEventListener("pointercancel", release, { signal });

    // One finger that starts up or down scrolls the page (see `touch-action`), but two never do.
    /** @param {TouchEvent} event */
    const hold = (event) => {
      if (event.touches.length > 1 && event.cancelable) event.preventDefault();
    };
    this.element.addEventListener("touchmove", hold, { passive: false });
  }
}

// A mouse, pen or finger on a plot: a drag moves a point, and a tap uses the tool.

import { STAR } from "./board.js";

/** @import { Plot } from "./plot.js" */
/** @import { Place } from "./types.js" */

// In screen pixels.
const [MOUSE_REACH, FINGER_REACH, ON_TOP, WOBBLE] = [13, 24, 6, 4];

/**
 * @param {HTMLElement} box Holds the plot, and takes its events.
 * @param {Plot} plot
 * @param {() => boolean} canHover
 */
export function connectPointer(box, plot, canHover) {
  const { board, slot } = plot;
  /** @type {{down: PointerEvent, index: number | null, from: Place, hasMoved: boolean} | null} */
  let press = null;

  /**
   * @param {{clientX: number, clientY: number}} event
   * @param {number} reach
   */
  function nearest(event, reach) {
    const { place, unit } = plot.locate(event);
    const indices = [...board.situation.points.keys(), ...(board.hasStar(slot) ? [STAR] : [])];
    let found = null;
    for (const index of indices) {
      const [x, y] = board.placeOf(index);
      const distance = unit * Math.hypot(x - place[0], y - place[1]);
      if (distance <= reach) [found, reach] = [index, distance];
    }
    return found;
  }

  /**
   * @param {PointerEvent} event
   * @param {number | null} index
   */
  function tap(event, index) {
    const { place, isInside } = plot.locate(event);
    if (board.tool === "move") return;
    if (board.tool === "relabel" || board.tool === "remove") {
      if (index !== null) board[board.tool](index);
    } else if (isInside && nearest(event, ON_TOP) === null) board.add(place);
  }

  /** @param {PointerEvent} event */
  function hover(event) {
    const index = nearest(event, MOUSE_REACH);
    const { place, isInside } = plot.locate(event);
    box.dataset.over = index === null ? "plane" : "point";
    const isShown = isInside && index !== STAR && board.hasStar(slot) && canHover();
    if (isShown || board.hover) board.update({ hover: isShown ? place : null });
  }

  // A finger on a point drags it. Anywhere else it scrolls the page.
  box.addEventListener(
    "touchstart",
    (event) => {
      const isOnPoint = nearest(event.changedTouches[0], FINGER_REACH) !== null;
      if (isOnPoint && event.cancelable && event.touches.length === 1) event.preventDefault();
    },
    { passive: false },
  );
  box.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    const index = nearest(event, event.pointerType === "mouse" ? MOUSE_REACH : FINGER_REACH);
    press = {
      down: event,
      index,
      from: index === null ? [] : board.placeOf(index),
      hasMoved: false,
    };
    box.setPointerCapture(event.pointerId);
    board.update({ selected: index, hover: null, isDragging: true });
  });
  box.addEventListener("pointermove", (event) => {
    if (!press) return event.pointerType === "touch" ? undefined : hover(event);
    if (!event.isPrimary) return;
    const { down, index, from } = press;
    const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
    press.hasMoved ||= Math.hypot(dx, dy) > WOBBLE;
    if (!press.hasMoved || index === null || index !== board.selected) return;
    const { unit } = plot.locate(event);
    board.move(index, [from[0] + dx / unit, from[1] - dy / unit], press);
  });
  box.addEventListener("pointerup", (event) => {
    if (event.isPrimary && press && !press.hasMoved) tap(event, press.index);
  });
  box.addEventListener("lostpointercapture", (event) => {
    if (event.pointerId !== press?.down.pointerId) return;
    press = null;
    board.update({ isDragging: false });
  });
  box.addEventListener("pointerleave", () => board.hover && board.update({ hover: null }));
}

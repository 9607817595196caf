// Dragging a picture, by pointer or by arrow keys.

import { clamp } from "state.js";

const RADIANS_PER_PIXEL = 0.01;
const ARROWS = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] };

/** A solid's pose after a drag. */
export const tilted = ({ yaw, pitch }, right, down) => ({
  yaw: yaw - right * RADIANS_PER_PIXEL,
  pitch: clamp(pitch + down * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2),
});

export const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;

/** Both functions take pixels to the right and down. The arrows are left to the page unless it `takesArrows`. */
export function enableDragging(picture, onDrag, onArrow, takesArrows = () => true) {
  let last = null;
  picture.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    last = event;
    picture.setPointerCapture(event.pointerId); // so that a drag may end anywhere
  });
  picture.addEventListener("pointermove", (event) => {
    if (event.pointerId !== last?.pointerId) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    // Until a finger has moved sideways, the browser may still make a scroll of it.
    if (event.pointerType === "touch" && last.type === "pointerdown" && Math.abs(right) <= Math.abs(down)) return;
    onDrag(right, down);
    last = event;
  });
  for (const type of ["pointerup", "pointercancel"]) picture.addEventListener(type, () => (last = null));
  picture.addEventListener("keydown", (event) => {
    if (hasModifier(event) || !(event.key in ARROWS && takesArrows())) return;
    onArrow(...ARROWS[event.key]);
    event.preventDefault();
  });
}

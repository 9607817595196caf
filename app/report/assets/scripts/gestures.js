// Turning, moving and zooming the picture, by pointer, wheel, keys and buttons.

import { FIRST_VIEW, byId, clamp, data, state, update } from "state.js";

const view = byId("view");
const isSolid = data.kind === "cube";
const RADIANS_PER_PIXEL = 0.01;
const ARROWS = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] };
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

// A flat picture moves only as far as zooming has hidden it.
const withinReach = (pan, zoom) => pan.map((share) => clamp(share, Math.min(1 / zoom - 1, 0), Math.max(1 - 1 / zoom, 0)));

function move(right, down) {
  if (isSolid) {
    const pitch = clamp(state.pitch + down * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
    update({ yaw: state.yaw - right * RADIANS_PER_PIXEL, pitch });
  } else {
    const share = 2 / (state.zoom * Math.min(view.clientWidth, view.clientHeight));
    update({ pan: withinReach([state.pan[0] - right * share, state.pan[1] + down * share], state.zoom) });
  }
}

function zoomBy(factor) {
  const zoom = clamp(state.zoom * factor, 0.5, isSolid ? 3 : 16);
  update({ zoom, pan: withinReach(state.pan, zoom) });
}

export function enableGestures() {
  let last = null;
  view.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    last = event;
    view.setPointerCapture(event.pointerId); // so that a drag may end anywhere
  });
  view.addEventListener("pointermove", (event) => {
    if (event.pointerId !== last?.pointerId) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    // Until a finger has moved sideways, the browser may still make a scroll of it.
    if (event.pointerType === "touch" && last.type === "pointerdown" && Math.abs(right) <= Math.abs(down)) return;
    move(right, down);
    last = event;
  });
  for (const type of ["pointerup", "pointercancel"]) view.addEventListener(type, () => (last = null));
  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // a plain wheel scrolls the page
    zoomBy(2 ** (-event.deltaY / 500));
    event.preventDefault();
  }, { passive: false });
  view.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS && (isSolid || state.zoom > 1)) move(...ARROWS[event.key].map((step) => (isSolid ? step : -step)));
    else if (event.key in ZOOM_KEYS) zoomBy(ZOOM_KEYS[event.key]);
    else return;
    event.preventDefault();
  });
  byId("closer").addEventListener("click", () => zoomBy(ZOOM_KEYS["+"]));
  byId("farther").addEventListener("click", () => zoomBy(ZOOM_KEYS["-"]));
  byId("reset").addEventListener("click", () => update(FIRST_VIEW));
}

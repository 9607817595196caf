// Turning, moving and zooming the picture, by pointer, wheel, keys and buttons.

import { enableDragging, hasModifier, tilted } from "dragging.js";
import { FIRST_VIEW, byId, clamp, data, state, update } from "state.js";

const view = byId("view");
const isSolid = data.kind === "cube";
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

// A flat picture moves only as far as zooming has hidden it.
const withinReach = (pan, zoom) => pan.map((share) => clamp(share, Math.min(1 / zoom - 1, 0), Math.max(1 - 1 / zoom, 0)));

function move(right, down) {
  if (isSolid) {
    update(tilted(state, right, down));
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
  const onArrow = (right, down) => (isSolid ? move(right, down) : move(-right, -down));
  enableDragging(view, move, onArrow, () => isSolid || state.zoom > 1);
  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // a plain wheel scrolls the page
    zoomBy(2 ** (-event.deltaY / 500));
    event.preventDefault();
  }, { passive: false });
  view.addEventListener("keydown", (event) => {
    if (hasModifier(event) || !(event.key in ZOOM_KEYS)) return;
    zoomBy(ZOOM_KEYS[event.key]);
    event.preventDefault();
  });
  byId("closer").addEventListener("click", () => zoomBy(ZOOM_KEYS["+"]));
  byId("farther").addEventListener("click", () => zoomBy(ZOOM_KEYS["-"]));
  byId("reset").addEventListener("click", () => update(FIRST_VIEW));
}

// All that the reader has chosen. The page is drawn from this alone, so a redraw loses nothing.

export const byId = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** It comes from frames.py. A page without a run has only the outputs' names and hidden space. */
export const data = JSON.parse(byId("data").textContent);
export const lastFrame = (data.frames?.length ?? 1) - 1;
export const FIRST_VIEW = { yaw: 0.42, pitch: 0.33, zoom: 1, pan: [0, 0], poses: {} };

// The history keeps it for Back and for a reload, unless the file now holds another run.
const fingerprint = JSON.stringify([data.kind, data.heads, data.times, Object.keys(data.exactPlanes ?? {})]);
const kept = history.state?.fingerprint === fingerprint ? history.state.state : {};
export const state = { frame: lastFrame, head: data.firstHead, overlay: "", hidden: [], ...FIRST_VIEW, ...kept };

const painters = [];
let isPainting = false;
let saving = null;

export function onChange(paint) {
  painters.push(paint);
}

/** For what does not follow the view, so that turning it stays light. */
export function onNewFrame(paint) {
  let painted;
  onChange(() => {
    const now = `${state.frame} ${state.head}`;
    if (now !== painted) paint();
    painted = now;
  });
}

export function update(changes = {}) {
  Object.assign(state, changes);
  saving ??= setTimeout(save, 400); // browsers limit how often the history may change
  if (isPainting) return;
  isPainting = true;
  requestAnimationFrame(() => {
    isPainting = false;
    painters.forEach((paint) => paint());
  });
}

function save() {
  saving = null;
  history.replaceState({ fingerprint, state }, "");
}

addEventListener("beforeunload", save);
addEventListener("hashchange", save);
addEventListener("resize", () => update());

// Moving through the run: the slider, the buttons, the keys and the list of events.

import { caption, currentStop, scores, whose } from "heads.js";
import { keepInSight } from "lists.js";
import { byId, clamp, data, lastFrame, onChange, onNewFrame, state, update } from "state.js";

const sliders = document.querySelectorAll(".slider"); // on a phone, each picture has one near it
const stops = data.stops.map((stop) => stop.frame);
const MILLISECONDS = { frame: 50, stop: Math.min(900, 15000 / stops.length) };
const [PULL_OF_A_MARK, THUMB] = [6, 16]; // pixels
let timer = null;

export const nearest = (values, value) =>
  values.reduce((best, each, i) => (Math.abs(each - value) < Math.abs(values[best] - value) ? i : best), 0);

/** Any choice of an epoch pauses there. */
export function seek(frame) {
  pause();
  update({ frame: clamp(frame, 0, lastFrame) });
}

function pause() {
  clearTimeout(timer);
  timer = null;
  update();
}

function play(frame) {
  update({ frame });
  const wait = stops.includes(frame) ? MILLISECONDS.stop : MILLISECONDS.frame;
  timer = frame < lastFrame ? setTimeout(() => play(frame + 1), wait) : null;
}

function step(direction) {
  const stop = direction > 0 ? stops.find((frame) => frame > state.frame) : stops.findLast((frame) => frame < state.frame);
  seek(stop ?? state.frame);
}

function slide(slider, position) {
  const stop = stops[nearest(stops.map((frame) => data.positions[frame]), position)];
  const isPulled = Math.abs(data.positions[stop] - position) * slider.clientWidth <= PULL_OF_A_MARK;
  seek(isPulled ? stop : nearest(data.positions, position));
}

/** A finger moves the slider only by a tap, or once it goes sideways. Otherwise it scrolls. */
function enableSlider(slider) {
  let finger = null;
  slider.addEventListener("pointerdown", (event) => (finger = event.pointerType === "touch" ? { start: event } : null));
  slider.addEventListener("pointermove", (event) => {
    const [right, down] = ["clientX", "clientY"].map((axis) => Math.abs(event[axis] - finger?.start[axis]));
    if (right > PULL_OF_A_MARK && right > down) finger = null;
  });
  slider.addEventListener("pointerup", (event) => {
    const { left, width } = slider.getBoundingClientRect();
    if (finger) slide(slider, clamp((event.clientX - left - THUMB / 2) / (width - THUMB), 0, 1));
  });
  slider.addEventListener("keydown", () => (finger = null));
  slider.addEventListener("input", () => (finger ? update() : slide(slider, slider.valueAsNumber)));
}

/** Left and right only, and only where they would do nothing else. */
function onKey(event) {
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const along = direction ?? { ArrowDown: -1, ArrowUp: 1 }[event.key];
  const box = event.target.closest(".scroll") ?? document.documentElement;
  const couldScroll = box.scrollWidth > box.clientWidth || visualViewport.scale > 1;
  if (event.target.matches(".slider") && along) seek(state.frame + along);
  else if (direction && !couldScroll && !event.target.matches("select")) step(direction);
  else return;
  event.preventDefault();
}

function paintControls() {
  for (const slider of sliders) slider.value = data.positions[state.frame];
  byId("play").textContent = timer === null ? "Play" : "Pause";
  byId("now").setAttribute("aria-live", timer === null ? "polite" : "off");
}

function paintMoment() {
  const { epoch } = data.frames[state.frame];
  const stop = currentStop();
  const isPast = stop.frame < state.frame;
  for (const slider of sliders) slider.setAttribute("aria-valuetext", `epoch ${epoch}`);
  for (const label of document.querySelectorAll("span.epoch")) label.textContent = `epoch ${epoch}`;
  byId("caption").textContent = (isPast ? `Earlier, at epoch ${data.frames[stop.frame].epoch}: ` : "") + caption(stop);
  byId("caption").classList.toggle("past", isPast);
  const own = scores();
  byId("score").textContent = `Rows right${whose()}, of ${own[0].of}: ${own.map(({ name, right }) => `${name} ${right[state.frame]}`).join(", ")}.`;
  data.stops.forEach((each, i) => {
    const row = byId("events").tBodies[0].rows[i];
    row.cells[1].textContent = caption(each);
    row.cells[2].textContent = own.map(({ right }) => right[each.frame]).join(" / ");
    row.classList.toggle("now", each === stop);
  });
  keepInSight(byId("events").querySelector(".now"));
}

export function enablePlayer() {
  onChange(paintControls);
  onNewFrame(paintMoment);
  sliders.forEach(enableSlider);
  byId("play").addEventListener("click", () => (timer === null ? play(state.frame < lastFrame ? state.frame + 1 : 0) : pause()));
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("events").addEventListener("click", (event) => {
    const row = event.target.closest("[data-frame]");
    if (!row) return;
    seek(Number(row.dataset.frame));
    if (event.detail) byId("player").scrollIntoView(); // by keyboard, the focus stays in sight instead
  });
  addEventListener("keydown", onKey);
  addEventListener("pagehide", pause);
}

// Two inputs: the lines, the points, and the region in which the network answers 1.

import { namedCorners } from "heads.js";
import { EXACT, PLANES, REGION, drawCodes, drawCorners, drawEdges, exactPlanes } from "layers.js";
import { NAME } from "names.js";
import { logit, planes } from "network.js";
import { crossings, edgesOf, mean } from "solids.js";
import { data, state } from "state.js";
import { axes, draw, node, path, scale, text, ticks } from "svg.js";

const SAMPLES_ACROSS = 48;
const STRIPE = 2;

/** The part of an input's axis that is in view. */
function range(j) {
  const values = data.X.map((x) => x[j]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const half = (high - low || 1) * (data.isCube ? 0.75 : 0.58);
  const centre = (low + high) / 2 + state.pan[j] * half;
  return [centre - half / state.zoom, centre + half / state.zoom];
}

export function drawPlane(width, height) {
  const [xs, ys] = [range(0), range(1)];
  const ratio = (xs[1] - xs[0]) / (ys[1] - ys[0]);
  let [across, down] = [width - 64, height - 46];
  if (ratio > 1 / 3 && ratio < 3) [across, down] = [Math.min(across, down * ratio), Math.min(down, across / ratio)];
  const left = 52 + (width - 64 - across) / 2;
  const box = { left, right: left + across, top: 6, bottom: 6 + down };
  const [x, y] = [scale(xs, [0, across]), scale(ys, [down, 0])];
  const place = (point) => [x(point[0]), y(point[1])];
  const sides = edgesOf([xs, ys]);
  const line = (plane) => crossings(plane, sides).map(place);
  const exact = exactPlanes().map(line).filter((ends) => ends.length);
  const places = data.X.map(place);
  const inside = [
    draw(REGION, path(stripes(xs, ys, across, down), { "stroke-width": STRIPE, "shape-rendering": "crispEdges" })),
    exact.length ? draw(EXACT, path(exact)) : "",
    ...drawEdges(places),
    ...planes().map(line).map((ends, h) => (ends.length ? draw(PLANES[h], path([ends])) : "")),
    ...(data.isCube ? drawInputs(places) : []),
    ...drawCorners(places),
    ...(data.isCube ? drawCodes(places, down / 2) : []),
  ];
  return [
    node("svg", { x: left, y: box.top, width: across, height: down }, ...inside),
    ...axes(
      box,
      { name: data.names[0], ticks: ticks(xs), place: (value) => left + x(value) },
      { name: data.names[1], ticks: ticks(ys), place: (value) => box.top + y(value) },
    ),
  ];
}

/** Each corner's name stands inside the square, unless the caption has put it there. */
function drawInputs(places) {
  const middle = mean(places);
  return places.flatMap(([x, y], i) => {
    const [right, down] = [Math.sign(middle[0] - x), Math.sign(middle[1] - y)];
    const look = { ...NAME, "text-anchor": right > 0 ? "start" : "end" };
    return namedCorners().includes(i) ? [] : [text([x + 10 * right, y + 16 * down], data.labels[i], look)];
  });
}

/** Level lines that fill the region. Their ends are interpolated between samples of the logit. */
function stripes(xs, ys, across, down) {
  const [x, y] = [scale([0, SAMPLES_ACROSS], xs), scale([down, 0], ys)];
  const found = [];
  for (let row = STRIPE / 2; row < down; row += STRIPE) {
    const logits = Array.from({ length: SAMPLES_ACROSS + 1 }, (_, i) => logit([x(i), y(row)]));
    const changes = logits.flatMap((z, i) => (i && z > 0 !== logits[i - 1] > 0 ? [i - z / (z - logits[i - 1])] : []));
    const ends = [...(logits[0] > 0 ? [0] : []), ...changes, SAMPLES_ACROSS].map((i) => [(i * across) / SAMPLES_ACROSS, row]);
    for (let i = 1; i < ends.length; i += 2) found.push([ends[i - 1], ends[i]]);
  }
  return found;
}

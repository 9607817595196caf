// What the pictures are made of: corners, edges and planes.

import { namedCorners } from "heads.js";
import { code, edges, heldOut, logit, targetAt } from "network.js";
import { data, state } from "state.js";
import { draw, node, path, stroke, text } from "svg.js";

const { ink, faint, shade, alarm, units, dashes } = data.palette;
const MOST_LABELLED = 3;
const thin = data.isCube && data.X.length > 32 ? 0.5 : 1;
const disc = ([cx, cy], r) => node("circle", { cx, cy, r });
const diamond = ([x, y], r) => path([[[x - r, y], [x, y - r], [x + r, y], [x, y + r], [x - r, y]]]);
const square = ([x, y], r) => node("rect", { x: x - r, y: y - r, width: 2 * r, height: 2 * r });

export const TARGETS = [1, -1, 0].map((sign) => ({
  sign,
  name: sign ? `target ${Number(sign > 0)}` : "don't-care",
  style: { fill: sign ? data.palette.targets[Number(sign > 0)] : faint, stroke: ink, "stroke-width": 1.2 * thin },
  marker: sign ? disc : diamond,
}));
const HELD_OUT = TARGETS.filter(({ sign }) => sign && data.hasHeldOut).map(({ sign, name, style }) => ({
  sign,
  name: `held out, ${name}`,
  style,
  marker: square,
}));
const CUT = { name: "required and cut", style: stroke(ink, 1.6) };
const UNCUT = { name: "required but uncut", style: data.needsCuts ? stroke(alarm, 5 * thin) : stroke(faint, 2.5 * thin) };
const FREE = { name: "not required", style: stroke(faint, thin, [3, 3]) };
const cross = ([x, y], r) => path([[[x - r, y - r], [x + r, y + r]], [[x - r, y + r], [x + r, y - r]]]);
const ring = ([x, y], r) => node("ellipse", { cx: x, cy: y, rx: r + 1, ry: r + 1 });
const WRONG = { name: "the network is wrong", style: stroke(alarm, 2.5 * thin), marker: cross };
const NAMED = { name: "named in the caption", style: stroke(units[0], 2.5), marker: ring };
export const REGION = { name: "the network answers 1", style: stroke(shade, 12) };
export const EXACT = { name: "exact planes", style: { ...stroke("#777", 5), opacity: 0.6 } };
export const PLANES = (data.frames[0].W1 ?? []).map((_, h) => ({
  name: `${data.kind === "projection" ? "cut by " : ""}plane ${h + 1}`,
  style: stroke(units[h % units.length], 2.2 * thin, dashes[h % dashes.length]),
}));

/** In the legend's order. */
export const LAYERS = [
  ...TARGETS.filter(({ sign }) => sign || (data.kind !== "logits" && data.hasDontCares)),
  ...HELD_OUT,
  ...(data.kind === "logits" ? [] : [WRONG]),
  ...(data.isCube && data.curves.length ? [NAMED] : []),
  ...(data.isCube ? [...(data.kind === "projection" ? [] : [CUT]), UNCUT, FREE] : []),
  ...(data.kind === "plane" ? [REGION] : []),
  ...(data.kind === "logits" ? [] : PLANES),
  ...(Object.keys(data.exactPlanes).length ? [EXACT] : []),
];

export const exactPlanes = () => data.exactPlanes[state.overlay] ?? [];

/** `places` has a point on the screen for each row. */
export function drawEdges(places) {
  const lines = new Map([FREE, CUT, ...PLANES, UNCUT].map((layer) => [layer, []]));
  for (const { ends, isRequired, cutters } of edges()) {
    const cut = data.kind === "projection" ? cutters.map((h) => PLANES[h]) : [CUT];
    const owners = !isRequired ? [FREE] : cutters.length ? cut : [UNCUT];
    const [from, to] = ends.map((i) => places[i]);
    const along = (part) => from.map((value, j) => value + (part / owners.length) * (to[j] - value));
    owners.forEach((layer, part) => lines.get(layer).push([along(part), along(part + 1)]));
  }
  return [...lines].filter(([, each]) => each.length).map(([layer, each]) => draw(layer, path(each)));
}

export function drawCorners(places) {
  const radius = places.length <= 16 ? 7 : places.length <= 64 ? 4.5 : 3;
  const layerOf = (i) => (heldOut()[i] ? HELD_OUT : TARGETS).find(({ sign }) => sign === targetAt(i));
  const markers = [...TARGETS, ...HELD_OUT].map((layer) => {
    const rows = [...places.keys()].filter((i) => layerOf(i) === layer);
    return draw(layer, ...rows.map((i) => {
      const marker = layer.marker(places[i], radius);
      if (data.labels[i]) marker.append(node("title", {}, `${data.labels[i]}, code ${code(data.X[i])}`));
      return marker;
    }));
  });
  const wrong = places.filter((_, i) => targetAt(i) === (logit(data.X[i]) > 0 ? -1 : 1));
  const named = namedCorners();
  const labels = named.length > MOST_LABELLED ? [] : named.map((i) => text([places[i][0], places[i][1] + labelDrop(places[i], places)], data.labels[i], HALO));
  return [
    ...markers,
    wrong.length ? draw(WRONG, ...wrong.map((place) => cross(place, radius + 2))) : "",
    named.length ? draw(NAMED, ...named.map((i) => ring(places[i], radius + 5))) : "",
    ...(state.hidden.includes(NAMED.name) ? [] : labels),
  ];
}

/** Towards the middle, since the codes stand on the outside. */
function labelDrop([, y], places) {
  const middle = places.reduce((sum, place) => sum + place[1], 0) / places.length;
  return y < middle ? 22 : -22;
}

export const HALO = { stroke: "#fff", "stroke-width": 4, "paint-order": "stroke", "stroke-linejoin": "round", "font-size": 13 };

/** Each corner's code, on the side that faces away from the middle. */
export function drawCodes(places, middle) {
  const look = { ...HALO, "font-family": "monospace", class: "code" };
  return PLANES.length > 8 ? [] : places.map(([x, y], i) => text([x, y + (y < middle ? -17 : 17)], code(data.X[i]), look));
}

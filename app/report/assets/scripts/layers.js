// What the pictures are made of: corners, edges and planes.

import { namedCorners } from "heads.js";
import { HALO, HELD_OUT, NAMED, TARGETS, WRONG, layerOf, radiusFor, thin } from "markers.js";
import { code, edges, heldOut, logit, targetAt, targets } from "network.js";
import { data, state } from "state.js";
import { draw, node, path, stroke, text } from "svg.js";

const { ink, faint, shade, alarm, units, dashes } = data.palette;
const MOST_LABELLED = 3;

const CUT = { name: "required and cut", style: stroke(ink, 1.6) };
const UNCUT = { name: "required but uncut", style: data.needsCuts ? stroke(alarm, 5 * thin) : stroke(faint, 2.5 * thin) };
const FREE = { name: "not required", style: stroke(faint, thin, [3, 3]) };
export const REGION = { name: "the network answers 1", style: stroke(shade, 12) };
export const EXACT = { name: "exact planes", style: { ...stroke("#777", 5), opacity: 0.6 } };
export const PLANES = (data.frames[0].W1 ?? []).map((_, h) => ({
  name: `${data.kind === "projection" ? "cut by " : ""}plane ${h + 1}`,
  style: stroke(units[h % units.length], 2.2 * thin, dashes[h % dashes.length]),
}));

/** In the legend's order. */
export const LAYERS = [
  ...TARGETS.filter(({ sign }) => sign || (data.kind !== "logits" && data.hasDontCares)),
  ...(data.hasHeldOut ? HELD_OUT : []),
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
  const radius = radiusFor(places.length);
  const markers = [...TARGETS, ...(data.hasHeldOut ? HELD_OUT : [])].map((layer) => {
    const rows = [...places.keys()].filter((i) => layerOf(targets()[i], heldOut()[i]) === layer);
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
    wrong.length ? draw(WRONG, ...wrong.map((place) => WRONG.marker(place, radius + 2))) : "",
    named.length ? draw(NAMED, ...named.map((i) => NAMED.marker(places[i], radius + 5))) : "",
    ...(state.hidden.includes(NAMED.name) ? [] : labels),
  ];
}

/** Towards the middle, since the codes stand on the outside. */
function labelDrop([, y], places) {
  const middle = places.reduce((sum, place) => sum + place[1], 0) / places.length;
  return y < middle ? 22 : -22;
}

/** Each corner's code, on the side that faces away from the middle. */
export function drawCodes(places, middle) {
  const look = { ...HALO, "font-family": "monospace", class: "code" };
  return PLANES.length > 8 ? [] : places.map(([x, y], i) => text([x, y + (y < middle ? -17 : 17)], code(data.X[i]), look));
}

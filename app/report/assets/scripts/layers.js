// What the pictures are made of: corners, edges and planes.

import { caption, currentStop, namedCorners } from "heads.js";
import { drawLabels } from "labels.js";
import { HALO, HELD_OUT, NAMED, TARGETS, WRONG, WRONG_AS_STEPS, layerOf, radiusFor, thin } from "markers.js";
import { code, edges, heldOut, logit, logitOfSteps, targetAt, targets } from "network.js";
import { data, state } from "state.js";
import { draw, node, path, stroke, text } from "svg.js";

const { ink, faint, shade, alarm, units, dashes } = data.palette;
const [MOST_LABELLED, MOST_PLANES_SPELLED] = [6, 8];
const MISTAKES = [...(data.hasSteps ? [[WRONG_AS_STEPS, logitOfSteps]] : []), [WRONG, logit]];

const CUT = { name: "required and cut", style: stroke(ink, 1.6) };
const UNCUT = { name: "required but uncut", style: data.needsCuts ? stroke(alarm, 5 * thin) : stroke(faint, 2.5 * thin) };
const FREE = { name: "not required", style: stroke(faint, thin, [3, 3]) };
export const REGION = { name: "the network answers 1", style: stroke(shade, 12) };
export const EXACT = { name: "exact planes", style: { ...stroke("#777", 5), opacity: 0.6 } };
export const PLANES = (data.frames[0].W1 ?? []).map((_, h, all) => ({
  name: `${data.kind === "projection" ? "cut by " : ""}plane ${h + 1}`,
  shortName: h && all.length > MOST_PLANES_SPELLED ? String(h + 1) : undefined,
  style: stroke(units[h % units.length], 2.2 * thin, dashes[h % dashes.length]),
}));

/** In the legend's order. */
export const LAYERS = [
  ...TARGETS.filter(({ sign }) => sign || (data.kind !== "logits" && data.hasDontCares)),
  ...(data.hasHeldOut ? HELD_OUT : []),
  ...(data.kind === "logits" ? [] : MISTAKES.map(([layer]) => layer).reverse()),
  ...(data.kind !== "logits" && data.curves.length ? [NAMED] : []),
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
  const mistakes = MISTAKES.map(([layer, output]) => {
    const wrong = places.filter((_, i) => targetAt(i) === (output(data.X[i]) > 0 ? -1 : 1));
    return wrong.length ? draw(layer, ...wrong.map((place) => layer.marker(place, radius + 2))) : "";
  });
  return [...markers, ...mistakes, ...drawNamed(places, radius)];
}

/** All that the caption is about get a ring. Those that it spells out get a label, as do a few corners. */
function drawNamed(places, radius) {
  const named = namedCorners();
  if (!named.length || state.hidden.includes(NAMED.name)) return [];
  const areFew = data.isCube && named.length <= MOST_LABELLED;
  const labelled = named.filter((i) => areFew || caption(currentStop()).includes(data.labels[i]));
  const ringed = named.map((i) => places[i]);
  return [
    draw(NAMED, ...ringed.map((place) => NAMED.marker(place, radius + 5))),
    ...drawLabels(labelled.map((i) => ({ place: places[i], words: data.labels[i] })), places, ringed),
  ];
}

/** Each corner's code, on the side that faces away from the middle. */
export function drawCodes(places, middle) {
  const look = { ...HALO, "font-family": "monospace", class: "code" };
  return PLANES.length > MOST_PLANES_SPELLED ? [] : places.map(([x, y], i) => text([x, y + (y < middle ? -17 : 17)], code(data.X[i]), look));
}

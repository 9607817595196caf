// The cube of three inputs, as the reader has turned it, and the flat projection of any other.

import { EXACT, PLANES, drawCodes, drawCorners, drawEdges, exactPlanes } from "layers.js";
import { HALO } from "markers.js";
import { edges, planes } from "network.js";
import { crossings, mean, polygon, turned } from "solids.js";
import { data, state } from "state.js";
import { draw, path, text } from "svg.js";

const { X } = data;
const EYE_DISTANCE = 9;
const AXES = [[0, 1], [1, 3], [0, 4]];

export function drawCube(width, height) {
  const size = (state.zoom * Math.min(width, height)) / 4.1;
  const place = (x) => {
    const centred = x.map((value, j) => (2 * (value - X[0][j])) / (X[7][j] - X[0][j]) - 1);
    const { across, up, depth } = turned(centred, state);
    const near = (size * EYE_DISTANCE) / (EYE_DISTANCE + depth);
    return [width / 2 + across * near, height / 2 - up * near];
  };
  const places = X.map(place);
  const segments = edges().map(({ ends }) => ends.map((i) => X[i]));
  const section = (plane) => polygon(crossings(plane, segments).map(place));
  const faces = planes().map(section).map((points, h) =>
    points.length ? draw(PLANES[h], path([points], { fill: PLANES[h].style.stroke, "fill-opacity": 0.18 })) : "");
  const exact = exactPlanes().map(section).filter((points) => points.length);
  const names = AXES.map((ends, j) => text(mean(ends.map((i) => places[i])), data.names[j], { ...HALO, "font-style": "italic" }));
  return [
    exact.length ? draw(EXACT, path(exact)) : "",
    ...faces,
    ...drawEdges(places),
    ...drawCorners(places),
    ...names,
    ...drawCodes(places, height / 2),
  ];
}

export function drawProjection(width, height) {
  const reach = [0, 1].map((j) => Math.max(0.1, ...data.places.map((p) => Math.abs(p[j]))));
  const size = state.zoom * Math.min((width / 2 - 12) / reach[0], (height / 2 - 12) / reach[1]);
  const [left, down] = state.pan.map((share, j) => share * size * reach[j]);
  const places = data.places.map(([x, y]) => [width / 2 - left + x * size, height / 2 + down - y * size]);
  return [...drawEdges(places), ...drawCorners(places)];
}

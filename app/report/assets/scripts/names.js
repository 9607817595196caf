// Names beside a few points. Points that touch share one place, and their names are stacked.

import { HALO } from "markers.js";
import { mean } from "solids.js";
import { clamp, data } from "state.js";
import { path, stroke, text } from "svg.js";

const [LINE, LETTER, GAP, TOUCHING] = [15, 7, 15, 18]; // pixels
export const NAME = { ...HALO, class: "name" };
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];

const overlap = (a, b) =>
  Math.max(Math.min(a.right, b.right) - Math.max(a.left, b.left), 0) * Math.max(Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top), 0);
const around = ([x, y], across, down) => ({ left: x - across, right: x + across, top: y - down, bottom: y + down });

function groupsOf(places) {
  const groups = [];
  places.forEach(([x, y], i) => {
    const near = groups.find(([first]) => Math.hypot(places[first][0] - x, places[first][1] - y) < TOUCHING);
    if (near) near.push(i);
    else groups.push([i]);
  });
  return groups;
}

/** Each goes to the side where it covers least: of the points, of other names, and of what is to stay `clear`. */
export function drawNames(places, labels, frame, clear) {
  const taken = clear.map((place) => around(place, 5, 5));
  return groupsOf(places).flatMap((rows) => {
    const [x, y] = mean(rows.map((i) => places[i]));
    const reach = [x, y].map((centre, j) => GAP + Math.max(...rows.map((i) => Math.abs(places[i][j] - centre))));
    const [across, down] = [(LETTER * Math.max(...rows.map((i) => labels[i].length))) / 2, (LINE * rows.length) / 2];
    const boxes = SIDES.map(([u, v]) => around([x + u * (reach[0] + across), y + v * (reach[1] + down)], across, down));
    const others = places.filter((_, i) => !rows.includes(i)).map((place) => around(place, 2 * GAP, GAP));
    const cost = (box) => [...taken, ...others].reduce((sum, other) => sum + overlap(box, other), 3 * (4 * across * down - overlap(box, frame)));
    const best = boxes.reduce((least, box) => (cost(box) < cost(least) - 1e-6 ? box : least));
    taken.push(best);
    const leader = path([[[x, y], [clamp(x, best.left, best.right), clamp(y, best.top, best.bottom)]]], stroke(data.palette.faint, 1));
    return [leader, ...rows.map((i, line) => text([best.left + across, best.top + LINE * (line + 0.5)], labels[i], NAME))];
  });
}

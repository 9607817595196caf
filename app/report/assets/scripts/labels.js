// Names for some points of a picture. Each has a line to its point, and covers no other name or ring.

import { clamp, data } from "state.js";
import { node, path, stroke, text } from "svg.js";

const { ink, units } = data.palette;
const [LETTER, HEIGHT, RING] = [7.3, 18, 14]; // pixels
const DROPS = [28, -28, 50, -50, 72, -72, 94, -94, 116, -116];

const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 1 && Math.abs(a.y - b.y) < (a.height + b.height) / 2 + 1;

/** Each of `named` is {place, words}. The names stay among all `places`, and lean to their middle. */
export function drawLabels(named, places, ringed) {
  const [xs, ys] = [0, 1].map((j) => places.map((place) => place[j]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const rings = ringed.map(([x, y]) => ({ x, y, width: 2 * RING, height: 2 * RING }));
  const boxes = [];
  for (const { place: [x, y], words } of named) {
    const width = LETTER * words.length + 8;
    const [first, last] = [left + width / 2 - RING, right - width / 2 + RING];
    const inwards = y < (top + bottom) / 2 ? 1 : -1;
    const centres = [x, x - width / 2, x + width / 2].map((centre) => clamp(centre, first, last));
    const choices = DROPS.flatMap((drop) => centres.map((centre) => ({ x: centre, y: y + inwards * drop, width, height: HEIGHT })));
    const freeOf = (others) => choices.find((box) => top < box.y && box.y < bottom && !others.some((other) => overlap(box, other)));
    boxes.push(freeOf([...boxes, ...rings]) ?? freeOf(boxes) ?? choices[0]);
  }
  const lines = boxes.map((box, i) => path([[named[i].place, [box.x, box.y]]], stroke(units[0], 1.5)));
  const names = boxes.map(({ x, y, width, height }, i) =>
    node("g", { class: "label" },
      node("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 4, ...stroke(units[0], 1), fill: "#fff" }),
      text([x, y], named[i].words, { fill: ink, "font-family": "monospace" })));
  return [...lines, ...names];
}

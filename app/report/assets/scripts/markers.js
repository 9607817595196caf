// How a row is drawn, in input space and in hidden space alike.

import { data } from "state.js";
import { node, path, stroke } from "svg.js";

const { ink, faint, alarm, units } = data.palette;
export const thin = data.isCube && data.X.length > 32 ? 0.5 : 1;
const disc = ([cx, cy], r) => node("circle", { cx, cy, r });
const diamond = ([x, y], r) => path([[[x - r, y], [x, y - r], [x + r, y], [x, y + r], [x - r, y]]]);
const square = ([x, y], r) => node("rect", { x: x - r, y: y - r, width: 2 * r, height: 2 * r });
const cross = ([x, y], r) => path([[[x - r, y - r], [x + r, y + r]], [[x - r, y + r], [x + r, y - r]]]);
const plus = ([x, y], r) => path([[[x - r - 2, y], [x + r + 2, y]], [[x, y - r - 2], [x, y + r + 2]]]);
const ring = ([x, y], r) => node("ellipse", { cx: x, cy: y, rx: r + 1, ry: r + 1 });

export const TARGETS = [1, -1, 0].map((sign) => ({
  sign,
  name: sign ? `target ${Number(sign > 0)}` : "don't-care",
  style: { fill: sign ? data.palette.targets[Number(sign > 0)] : faint, stroke: ink, "stroke-width": 1.2 * thin },
  marker: sign ? disc : diamond,
}));
export const HELD_OUT = TARGETS.filter(({ sign }) => sign).map(({ sign, name, style }) => ({
  sign,
  name: `held out, ${name}`,
  style,
  marker: square,
}));
export const WRONG = { name: `the ${data.readings?.[0] ?? "network"} is wrong`, style: stroke(alarm, 2.5 * thin), marker: cross };
export const WRONG_AS_STEPS = { name: "its threshold reading is wrong", style: stroke(units[5], 1.5 * thin), marker: plus };
export const NAMED = { name: "named in the caption", style: stroke(units[0], 2.5), marker: ring };
export const HALO = { stroke: "#fff", "stroke-width": 4, "paint-order": "stroke", "stroke-linejoin": "round", "font-size": 13 };

export const radiusFor = (count) => (count <= 16 ? 7 : count <= 64 ? 4.5 : count <= 1000 ? 3 : 2);

/** For a row with this target in training, and this one among the rows held out. Either may be 0. */
export const layerOf = (target, heldOut) => (heldOut ? HELD_OUT : TARGETS).find(({ sign }) => sign === (target || heldOut));

// The network at the chosen epoch, in doubles.

import { activate } from "activation.js";
import { dot } from "solids.js";
import { data, state } from "state.js";

export const sigmoid = (z) => 1 / (1 + Math.exp(-z));
export const frame = () => data.frames[state.frame];
export const planes = () => frame().W1.map((w, h) => ({ w, b: frame().b1[h] }));
/** -1 or +1 for each training row, and 0 for any other. */
export const targets = () => data.targets[state.head];
/** -1 or +1 for each row that was held out, and 0 for any other. */
export const heldOut = () => data.heldOut[state.head];
export const targetAt = (i) => targets()[i] || heldOut()[i];
export const sums = (x) => frame().W1.map((w, h) => dot(w, x) + frame().b1[h]);
const step = (z) => Number(z > 0);
export const code = (x) => sums(x).map(step).join("");

function output(x, operation) {
  const { later, W2, b2, S } = frame();
  let hidden = sums(x).map(operation);
  for (const [W, b] of later) hidden = W.map((w, h) => operation(dot(w, hidden) + b[h]));
  return dot(W2[state.head], hidden) + b2[state.head] + dot(S[state.head], x);
}
export const logit = (x) => output(x, activate);
export const logitOfSteps = (x) => output(x, step);

const pairs = data.isCube ? data.X.flatMap((_, i) => data.names.map((_, j) => [i, i | (1 << j)]).filter(([a, b]) => a !== b)) : [];

/** The cube's edges. `cutters` are the planes that cut one. */
export function edges() {
  const signs = data.isCube ? data.X.map((x) => sums(x).map(Math.sign)) : [];
  return pairs.map(([a, b]) => ({
    ends: [a, b],
    isRequired: targets()[a] * targets()[b] < 0,
    cutters: [...signs[a].keys()].filter((h) => signs[a][h] * signs[b][h] < 0),
  }));
}

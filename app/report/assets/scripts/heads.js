// The scores and captions of the chosen output.

import { data, state } from "state.js";

/** For its name in a sentence; empty if the network has one output. */
export const whose = () => (data.byHead ? ` for ${data.heads[state.head]}` : "");

/** For the network and its threshold reading: {name, right, of}, with a count for each frame. */
export function scores() {
  const own = data.byHead?.[state.head];
  return data.readings.map((name, i) => ({ name, right: own?.right[i] ?? data.curves[i].right, of: own?.of ?? data.curves[i].of }));
}

const remarksOf = (stop) => stop.remarks.filter(({ heads }) => heads?.includes(state.head) ?? true);

export const caption = (stop) => remarksOf(stop).map(({ text }) => text).join(" ") || `Nothing changes${whose()}.`;

/** The stop at the chosen epoch, or the last before it. */
export const currentStop = () => data.stops.findLast(({ frame }) => frame <= state.frame);

/** The rows that the caption is about. */
export function namedCorners() {
  const stop = currentStop();
  return stop?.frame === state.frame ? [...new Set(remarksOf(stop).flatMap(({ rows }) => rows))] : [];
}

// Where planes cannot be drawn: a histogram of the output, for either target.

import { whose } from "heads.js";
import { TARGETS } from "markers.js";
import { frame } from "network.js";
import { data, state } from "state.js";
import { axes, draw, node, path, scale, stroke, ticks } from "svg.js";

export function drawBars(width, height) {
  const { range, counts } = frame().bars[state.head];
  const box = { left: 52, right: width - 14, top: 8, bottom: height - 40 };
  const most = Math.max(4, ...counts[0].map((count, i) => count + counts[1][i]));
  const [x, y] = [scale(range, [box.left, box.right]), scale([0, most], [box.bottom, box.top])];
  const step = (box.right - box.left) / counts[0].length;
  const stacks = TARGETS.filter(({ sign }) => sign).map((layer) => {
    const target = Number(layer.sign > 0);
    const bar = (count, i) =>
      node("rect", { x: box.left + i * step, width: step, y: y(count + target * counts[0][i]), height: y(0) - y(count) });
    return draw(layer, ...counts[target].map(bar));
  });
  return [
    ...axes(box, { name: `output${whose()} (logit)`, ticks: ticks(range), place: x }, { name: `${data.noun}s`, ticks: ticks([0, most], 4), place: y }),
    ...stacks,
    path([[[x(0), box.top], [x(0), box.bottom]]], stroke(data.palette.alarm, 1.5, [3, 2])),
  ];
}

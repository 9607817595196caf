// The loss and the scores over time, with a line at the chosen epoch.

import { scores, whose } from "heads.js";
import { buildLegend } from "legend.js";
import { nearest, seek } from "player.js";
import { byId, data, onChange, state } from "state.js";
import { axes, draw, path, scale, sizeOf, stroke, text } from "svg.js";

const { ink, faint, units } = data.palette;
const LOSS = { name: "loss", style: stroke(units[0], 2), label: () => `${data.byHead ? "loss of all trained outputs" : "loss"}: ${data.loss[state.frame].toPrecision(3)}` };
// With several outputs, the curves are those of the chosen one.
const SCORES = (data.byHead ? data.curves.slice(0, data.readings.length) : data.curves).map((curve, i) => {
  const width = curve.colour === ink ? 1.8 : 4.5; // where curves coincide, both still show
  const counts = () => scores()[i] ?? curve;
  return {
    name: curve.name,
    style: stroke(curve.colour, width, curve.reading === "threshold" ? [7 / width, 4 / width] : []),
    label: () => `${curve.name}${whose()}: ${counts().right[state.frame]} of ${counts().of}`,
    shares: () => counts().right.map((count) => (100 * count) / (counts().of || 1)),
  };
});

const element = byId("curves");
const timeScale = () => scale([0, 1], [52, sizeOf(element)[0] - 28]);

function drawLoss(box, time) {
  const least = Math.max(Math.min(...data.loss.filter((loss) => loss > 0), 1), 1e-16);
  const powers = data.loss.map((loss) => Math.log10(Math.max(loss, least)));
  const low = Math.floor(Math.min(...powers));
  const high = Math.max(Math.ceil(Math.max(...powers)), low + 1);
  const place = scale([low, high], [box.bottom, box.top]);
  const stride = Math.ceil((high - low) / 4);
  const marked = Array.from({ length: Math.floor((high - low) / stride) + 1 }, (_, i) => high - i * stride);
  const ticks = marked.map((power) => [power, Math.abs(power) < 3 ? String(10 ** power) : `1e${power}`]);
  return [
    ...axes(box, { name: "", ticks: data.ticks.map(([at]) => [at, ""]), place: time }, { name: "loss", ticks, place }),
    draw(LOSS, path([powers.map((power, i) => [time(data.times[i]), place(power)])])),
  ];
}

function drawScores(box, time) {
  const place = scale([-4, 100], [box.bottom, box.top]);
  const stairs = (shares) => shares.flatMap((share, i) => [shares[i - 1] ?? share, share].map((each) => [time(data.times[i]), place(each)]));
  const ticks = [0, 50, 100].map((share) => [share, String(share)]);
  return [
    ...axes(box, { name: "epoch", ticks: data.ticks, place: time }, { name: "% right", ticks, place }),
    ...SCORES.map((layer) => draw(layer, path([stairs(layer.shares())]))).reverse(),
  ];
}

function paint() {
  const [time, bottom] = [timeScale(), sizeOf(element)[1] - 40];
  const [sides, now] = [{ left: time(0), right: time(1) }, time(data.times[state.frame])];
  element.replaceChildren(
    path([[[now, 18], [now, bottom]]], stroke(faint, 2)),
    text([now, 8], `epoch ${data.frames[state.frame].epoch}`, { class: "epoch", "text-anchor": now > time(0.5) ? "end" : "start" }),
    ...drawLoss({ ...sides, top: 22, bottom: 0.42 * bottom }, time),
    ...drawScores({ ...sides, top: 0.5 * bottom, bottom }, time),
  );
}

export function enableCurves() {
  buildLegend(byId("curve-legend"), [LOSS, ...SCORES]);
  onChange(paint);
  element.addEventListener("click", (event) =>
    seek(nearest(data.times.map(timeScale()), event.clientX - element.getBoundingClientRect().left)));
}

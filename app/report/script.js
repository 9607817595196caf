"use strict";
// Everything that follows the slider. The data comes from frames.py.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { X, targets, frames, palette } = data;
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const CONFIG = { responsive: true, displaylogo: false, modeBarButtonsToRemove: ["select2d", "lasso2d", "sendChartToCloud"] };
const LEGEND = { orientation: "h", y: -0.1, yanchor: "top", font: { size: 12 } };

// Plotly reads tags in its labels, and users' names must stay text.
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const dot = (u, v) => u.reduce((sum, value, j) => sum + value * v[j], 0);
const sigmoid = (z) => 1 / (1 + Math.exp(-z));
const unitLine = (h, width) => ({ color: palette.units[h % palette.units.length], dash: DASHES[h % DASHES.length], width });

function evaluate(frame, x) {
  const sums = frame.W1.map((w, h) => dot(w, x) + frame.b1[h]);
  const code = sums.map((z) => Number(z > 0));
  const logit = dot(frame.w2, sums.map(data.relu ? (z) => Math.max(z, 0) : sigmoid)) + frame.b2;
  return { sums, code: code.join(""), logit, threshold: Number(dot(frame.w2, code) + frame.b2 > 0) };
}

// ---- Geometry

const edges = data.isCube
  ? X.flatMap((_, i) => data.names.map((_, j) => [i, i | (1 << j)]).filter(([a, b]) => a !== b))
  : [];
const frameOfPoints = data.names.slice(0, 3).map((_, j) => {
  const values = X.map((x) => x[j]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = (high - low || 1) * (data.isCube ? 0.25 : 0.08);
  return [low - room, high + room];
});

// Where a plane meets the given segments, in order around their centre.
function section(w, b, segments) {
  const points = segments.flatMap(([p, q]) => {
    const [u, v] = [dot(w, p) + b, dot(w, q) + b];
    return u > 0 === v > 0 ? [] : [p.map((value, j) => value + (u / (u - v)) * (q[j] - value))];
  });
  if (points.length < 3) return points;
  const steepest = w.map(Math.abs).indexOf(Math.max(...w.map(Math.abs)));
  const [j, k] = [0, 1, 2].filter((axis) => axis !== steepest);
  const mean = (axis) => points.reduce((sum, p) => sum + p[axis], 0) / points.length;
  const [centreJ, centreK] = [mean(j), mean(k)];
  const angle = (p) => Math.atan2(p[k] - centreK, p[j] - centreJ);
  return points.sort((p, q) => angle(p) - angle(q));
}

function trace(points, options) {
  const column = (j) => points.map((p) => p && p[j]);
  const depth = data.kind === "cube" ? { type: "scatter3d", z: column(2) } : { type: "scatter" };
  return { x: column(0), y: column(1), mode: "lines", hoverinfo: "skip", ...depth, ...options };
}

// ---- The main view

function cornerTraces(states, places) {
  const labelled = data.isCube && X.length <= 4;
  const size = data.kind === "cube" ? 7 : X.length <= 16 ? 13 : X.length <= 256 ? 7 : 4;
  return [1, 0, null].flatMap((target) => {
    const rows = X.map((_, i) => i).filter((i) => targets[i] === target);
    const marker = {
      size,
      color: target === null ? palette.faint : palette.targets[target],
      symbol: target === null ? "diamond" : "circle",
      line: { color: palette.ink, width: 1.2 },
    };
    const options = {
      name: target === null ? "don't-care" : `target ${target}`,
      mode: labelled ? "markers+text" : "markers",
      marker,
      text: rows.map((i) => states[i].code),
      textposition: "top center",
      textfont: { family: "monospace", size: 13, color: palette.ink },
      hoverinfo: "text",
      hovertext: rows.map((i) => `${data.labels[i] ?? ""} code ${states[i].code}`),
    };
    return rows.length ? [trace(rows.map((i) => places[i]), options)] : [];
  });
}

function edgeTraces(states, places) {
  const scale = data.kind === "cube" ? 2 : X.length > 32 ? 0.6 : 1;
  const groups = new Map();
  for (const [a, b] of edges) {
    const required = targets[a] !== null && targets[b] === 1 - targets[a];
    const cutter = states[a].sums.findIndex((z, h) => z * states[b].sums[h] < 0);
    let style = ["required and cut", { color: palette.ink, width: 1.5 * scale }];
    if (!required) style = ["not required", { color: palette.faint, width: scale, dash: "dot" }];
    else if (cutter < 0) style = ["required but uncut", { color: palette.alarm, width: 4.5 * scale }];
    else if (data.kind === "projection") style = [`first cut by plane ${cutter + 1}`, unitLine(cutter, 2 * scale)];
    if (!groups.has(style[0])) groups.set(style[0], { line: style[1], points: [] });
    groups.get(style[0]).points.push(places[a], places[b], null);
  }
  return [...groups].sort().map(([name, { line, points }]) => trace(points, { name, line }));
}

function planeTraces(frame) {
  const [[left, right], [bottom, top]] = frameOfPoints;
  const box = [[left, bottom], [right, bottom], [right, top], [left, top]];
  const segments = data.kind === "cube" ? edges.map(([a, b]) => [X[a], X[b]]) : box.map((p, i) => [p, box[(i + 1) % 4]]);
  const outline = (points) => (data.kind === "cube" ? [...points, points[0]] : points);
  const trained = frame.W1.flatMap((w, h) => {
    const points = section(w, frame.b1[h], segments);
    if (points.length < 2) return [];
    const line = unitLine(h, data.kind === "cube" ? 4 : 2.5);
    const edge = trace(outline(points), { name: `plane ${h + 1}`, line, legendgroup: h + 1 });
    if (data.kind !== "cube") return [edge];
    const fan = points.slice(2).map((_, i) => i + 1);
    const face = { type: "mesh3d", i: fan.map(() => 0), j: fan, k: fan.map((i) => i + 1), legendgroup: h + 1 };
    return [edge, trace(points, { ...face, color: line.color, opacity: 0.25, lighting: { ambient: 1, diffuse: 0 } })];
  });
  const sections = (data.exactPlanes[byId("overlay")?.value] ?? []).filter(Boolean).map(({ w, b }) => section(w, b, segments));
  const exact = sections.filter((points) => points.length > 1).flatMap((points) => [...outline(points), null]);
  const line = { color: "#777", width: data.kind === "cube" ? 6 : 4 };
  return exact.length ? [trace(exact, { name: "exact planes", line, opacity: 0.7 }), ...trained] : trained;
}

function regionTraces(frame) {
  const [x, y] = frameOfPoints.map(([low, high]) => Array.from({ length: 90 }, (_, i) => low + ((high - low) * i) / 89));
  const z = y.map((v) => x.map((u) => evaluate(frame, [u, v]).logit));
  const contours = { type: "constraint", operation: "<", value: 0 };
  const look = { fillcolor: palette.shade, line: { color: palette.ink, width: 2 }, hoverinfo: "skip" };
  return [{ type: "contour", name: "network's output is 1", x, y, z, contours, showlegend: true, ...look }];
}

function logitTraces(states) {
  return [1, 0].map((target) => ({
    type: "histogram",
    name: `target ${target}`,
    x: states.filter((_, i) => targets[i] === target).map((state) => state.logit),
    opacity: 0.7,
    marker: { color: palette.targets[target], line: { color: palette.ink, width: 1 } },
  }));
}

// Annotations stay sharp and upright, which text inside the scene does not.
function cubeLabels(states) {
  const label = ([x, y, z], text, options) => ({ x, y, z, text, showarrow: false, bgcolor: "rgba(255, 255, 255, 0.75)", ...options });
  const codeFont = { family: "monospace", size: 13, color: palette.ink };
  const codes = X.map((x, i) => label(x, states[i].code, { font: codeFont, yshift: i < 4 ? -17 : 17 }));
  const names = [[0, 1], [0, 2], [2, 6]].map(([from, to], j) => {
    const middle = X[from].map((value, axis) => (value + X[to][axis]) / 2);
    return label(middle, asText(data.names[j]), { font: { color: "#5c5c5c" }, xshift: j ? -16 : 10, yshift: j < 2 ? -12 : 0 });
  });
  return [...codes, ...names];
}

function drawView(frame, states) {
  const axis = (j) => ({ title: { text: asText(data.names[j]) }, range: frameOfPoints[j], zeroline: false, showgrid: false });
  const layout = { margin: { l: 45, r: 10, t: 25, b: 40 }, legend: LEGEND, uirevision: "keep the reader's view" };
  let traces;
  if (data.kind === "cube") {
    const [xaxis, yaxis, zaxis] = frameOfPoints.map((range) => ({ range, visible: false }));
    const away = window.innerWidth < 500 ? 1.15 : 1;
    const camera = { eye: { x: -0.7 * away, y: -1.55 * away, z: 0.6 * away } };
    layout.scene = { xaxis, yaxis, zaxis, aspectmode: "cube", camera, annotations: cubeLabels(states) };
    layout.margin = { l: 0, r: 0, t: 0, b: 0 };
    layout.legend = { ...LEGEND, y: 0 };
    traces = [...cornerTraces(states, X), ...edgeTraces(states, X), ...planeTraces(frame)];
  } else if (data.kind === "plane") {
    layout.xaxis = { ...axis(0), constrain: "domain" };
    const ratio = (frameOfPoints[0][1] - frameOfPoints[0][0]) / (frameOfPoints[1][1] - frameOfPoints[1][0]);
    layout.yaxis = { ...axis(1), constrain: "domain", scaleanchor: ratio > 1 / 3 && ratio < 3 && "x" };
    layout.legend = { ...LEGEND, y: -0.18 };
    traces = [...regionTraces(frame), ...edgeTraces(states, X), ...planeTraces(frame), ...cornerTraces(states, X)];
  } else if (data.kind === "projection") {
    layout.xaxis = { visible: false };
    layout.yaxis = { visible: false, scaleanchor: "x" };
    layout.margin.l = 10;
    traces = [...edgeTraces(states, data.places), ...cornerTraces(states, data.places)];
  } else {
    Object.assign(layout, { barmode: "overlay", legend: { ...LEGEND, y: -0.18 } });
    layout.xaxis = { title: { text: "the output's logit: above 0, it answers 1" } };
    layout.yaxis = { title: { text: `${data.noun}s` } };
    traces = logitTraces(states);
  }
  return Plotly.react("view", traces, layout, CONFIG);
}

// ---- The table and the curves

function fillTable(states) {
  const rows = data.labels.map((label, i) => {
    const { code, logit, threshold } = states[i];
    const row = document.createElement("tr");
    const add = (text, answer) => {
      const cell = row.insertCell();
      cell.textContent = text;
      cell.classList.toggle("wrong", targets[i] !== null && answer === 1 - targets[i]);
    };
    [label, targets[i] ?? "-", code].forEach((text) => add(text));
    add(sigmoid(logit).toFixed(3), Number(logit > 0));
    if (!data.relu) add(threshold, threshold);
    return row;
  });
  byId("corners").tBodies[0].replaceChildren(...rows);
}

function drawCurves() {
  const curve = (key, name, line, yaxis) => ({
    x: frames.map((frame) => frame.epoch),
    y: frames.map((frame) => frame[key]),
    mode: "lines",
    name,
    line: { shape: yaxis === "y" ? "hv" : "linear", ...line },
    yaxis,
  });
  const traces = [
    curve("loss", "loss", { color: palette.units[0] }, "y2"),
    curve("sigmoid", data.relu ? "network" : "sigmoid network", { color: palette.ink, width: 1.5 }, "y"),
  ];
  if (!data.relu) traces.push(curve("threshold", "threshold reading", { color: palette.ink, dash: "dash" }, "y"));
  if (data.oldTask) traces.unshift(curve("old", `${asText(data.oldTask)} (old task)`, { color: palette.units[4], width: 4 }, "y"));
  const layout = {
    margin: { l: 55, r: 10, t: 25, b: 40 },
    legend: { ...LEGEND, y: -0.2 },
    hovermode: "x",
    xaxis: { title: { text: "epoch" } },
    yaxis: { title: { text: `right of ${data.samples}` }, domain: [0, 0.45] },
    yaxis2: { title: { text: "loss" }, domain: [0.55, 1], type: "log", dtick: 1 },
  };
  Plotly.newPlot("curves", traces, layout, CONFIG).then((plot) => plot.on("plotly_click", (click) => show(click.points[0].x)));
}

// ---- Moving through the run

const slider = byId("slider");
const frameAt = (epoch) => frames.findLast((frame) => frame.epoch <= epoch);
let player = null;
let drawing = false;

function show(epoch) {
  slider.value = epoch;
  const frame = frameAt(epoch);
  byId("epoch").textContent = `epoch ${epoch}` + (frame.epoch === epoch ? "" : ` (showing ${frame.epoch})`);
  const reading = data.relu ? "" : `, threshold reading ${frame.threshold}`;
  byId("score").textContent = `Right of ${data.samples}: network ${frame.sigmoid}${reading}.`;
  fillTable(X.slice(0, data.labels.length).map((x) => evaluate(frame, x)));
  for (const row of document.querySelectorAll("#events tbody tr")) {
    row.classList.toggle("now", Number(row.dataset.epoch) === epoch);
  }
  if (!drawing) requestAnimationFrame(redraw);
  drawing = true;
}

// Dragging sends more positions than can be drawn, so only the latest one is.
function redraw() {
  drawing = false;
  const frame = frameAt(slider.valueAsNumber);
  drawView(frame, X.map((x) => evaluate(frame, x)));
  const cursor = { type: "line", x0: frame.epoch, x1: frame.epoch, yref: "paper", y0: 0, y1: 1, line: { color: palette.faint } };
  if (byId("curves")) Plotly.relayout("curves", { shapes: [cursor] });
}

function step(direction) {
  const stops = [frames[0].epoch, ...data.eventEpochs, frames.at(-1).epoch];
  const now = slider.valueAsNumber;
  show((direction > 0 ? stops.find((epoch) => epoch > now) : stops.findLast((epoch) => epoch < now)) ?? now);
}

function togglePlay() {
  if (player === null) {
    if (slider.valueAsNumber === frames.at(-1).epoch) show(frames[0].epoch);
    player = setInterval(() => {
      const next = frames.find((frame) => frame.epoch > slider.valueAsNumber);
      if (next) show(next.epoch);
      else togglePlay();
    }, 80);
  } else {
    clearInterval(player);
    player = null;
  }
  byId("play").textContent = player === null ? "Play" : "Pause";
}

if (byId("curves")) {
  drawCurves();
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  byId("play").addEventListener("click", togglePlay);
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("events").addEventListener("click", (click) => {
    const row = click.target.closest("[data-epoch]");
    if (!row) return;
    show(Number(row.dataset.epoch));
    byId("view").scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
  document.addEventListener("keydown", (press) => {
    const action = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), " ": togglePlay }[press.key];
    const isTaken = press.target.matches(press.key === " " ? "button, select, a" : "select");
    if (!action || isTaken || press.altKey || press.ctrlKey || press.metaKey) return;
    press.preventDefault();
    action();
  });
}
byId("overlay")?.addEventListener("change", redraw);
show(frames.at(-1).epoch);

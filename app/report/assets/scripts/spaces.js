// Hidden space: the rows where each layer puts them, and the output's boundary. The places come from spaces.py.

import { enableDragging, tilted } from "dragging.js";
import { namedCorners } from "heads.js";
import { drawNames } from "names.js";
import { buildLegend } from "legend.js";
import { HELD_OUT, NAMED, TARGETS, WRONG, layerOf, radiusFor } from "markers.js";
import { between, crossings, edgeOn, edgesOf, mean, polygon, turned } from "solids.js";
import { FIRST_VIEW, byId, data, lastFrame, onChange, onNewFrame, state, update } from "state.js";
import { axes, draw, node, path, scale, sizeOf, stroke, text, ticks } from "svg.js";

const { spaces } = data;
const { count } = spaces;
const { ink, faint } = data.palette;
const [MOST_LABELLED, CROWD, LARGEST_PLACE] = [8, 500, 0xffff];
const TICK = { fill: "#5c5c5c" };
const MISSED = count > CROWD ? { ...WRONG, style: { ...WRONG.style, "stroke-width": 1.2 } } : WRONG;
const BOUNDARY = { name: "the output's boundary", style: stroke(ink, 2) };
const LAST_BOUNDARY = { name: "the boundary at the last epoch", style: stroke("#777", 1.5, [4, 3]) };

const unpacked = (packed, Kind) => new Kind(Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0)).buffer);
const [targets, heldOut] = [spaces.targets, spaces.heldOut].map((packed) => unpacked(packed, Int8Array));
const missed = unpacked(spaces.missed, Uint8Array);
const heads = targets.length / count;
const rows = Array.from({ length: count }, (_, i) => i);
const views = spaces.views.map((view) => ({
  ...view,
  places: unpacked(view.places, Uint16Array),
  boundaries: view.boundaries && unpacked(view.boundaries, Float32Array),
}));

const at = (i) => state.head * count + i;
const layerAt = (i) => layerOf(targets[at(i)], heldOut[at(i)]);
const formOf = (view) => (view.kind === "boundary" ? state.head : 0);

function isMissed(i) {
  const bit = state.frame * heads * count + at(i);
  return Boolean(missed[bit >> 3] & (0x80 >> (bit & 7)));
}

/** Each row's coordinates, at the chosen epoch. */
function pointsOf(view) {
  const ranges = view.ranges[formOf(view)];
  const first = (state.frame * view.ranges.length + formOf(view)) * count;
  const coordinates = ranges.map((range) => scale([0, LARGEST_PLACE], range));
  return rows.map((i) => coordinates.map((value, j) => value(view.places[(first + i) * ranges.length + j])));
}

/** A plane over the view's axes, if there is one. In a projection it is that of the last frame. */
function boundaryOf(view, frame) {
  if (view.kind === "boundary") return { w: [1, 0], b: 0 };
  if (!view.boundaries) return null;
  const first = (frame * heads + state.head) * (view.units + 1);
  return { w: [...view.boundaries.slice(first, first + view.units)], b: view.boundaries[first + view.units] };
}

/** With one unit, the rows stand at the height of their target. */
function flatScene(view, width, height) {
  const own = view.ranges[formOf(view)];
  const isStrip = own.length === 1;
  const room = count <= MOST_LABELLED ? 0.2 : 0.06;
  const padded = ([low, high]) => [low - room * (high - low), high + room * (high - low)];
  const [xs, ys] = [padded(own[0]), isStrip ? [-0.6, 1.6] : padded(own[1])];
  const down = height - 46;
  const across = view.kind === "exact" && !isStrip ? Math.min(width - 64, down) : width - 64;
  const left = 52 + (width - 64 - across) / 2;
  const frame = { left, right: left + across, top: 6, bottom: 6 + down };
  const [x, y] = [scale(xs, [frame.left, frame.right]), scale(ys, [frame.bottom, frame.top])];
  const upright = isStrip ? { name: "target", ticks: [[0, "0"], [1, "1"]] } : { name: view.names[1], ticks: ticks(ys) };
  return {
    frame,
    edges: edgesOf([xs, ys]),
    clear: [],
    place: (point, i) => [x(point[0]), y(point[1] ?? (layerAt(i).sign + 1) / 2)],
    behind: axes(frame, { name: view.names[0], ticks: ticks(xs), place: x }, { ...upright, place: y }),
  };
}

function poseOf(view, index) {
  const boundary = boundaryOf(view, lastFrame);
  const normal = boundary?.w.map((weight, j) => weight * (view.ranges[0][j][1] - view.ranges[0][j][0]));
  return state.poses[index] ?? (normal ? edgeOn(normal, FIRST_VIEW) : FIRST_VIEW);
}

/** Without perspective, so that a plane seen edge-on is a line. */
function solidScene(view, width, height, pose) {
  const [ranges, size] = [view.ranges[0], Math.min(width - 30, height) / 3.7];
  const centred = ranges.map((range) => scale(range, [-1, 1]));
  const middle = [width / 2, height / 2];
  const place = (point) => {
    const { across, up } = turned(point.map((value, j) => centred[j](value)), pose);
    return [middle[0] + across * size, middle[1] - up * size];
  };
  const edges = edgesOf(ranges);
  const words = ranges.flatMap((range, j) => {
    const beside = besideOutermost(edges.filter(([p, q]) => p[j] !== q[j]).map((edge) => edge.map(place)), middle);
    const [low, high] = range.map((value) => Number(value.toPrecision(2)));
    return [[beside(0.5), view.names[j], { "font-style": "italic" }], [beside(0.15), low, TICK], [beside(0.85), high, TICK]];
  });
  return {
    frame: { left: 0, right: width, top: 0, bottom: height },
    edges,
    place,
    clear: words.map(([where]) => where),
    behind: [path(edges.map((edge) => edge.map(place)), { ...stroke(faint, 1), class: "box" }), ...words.map((each) => text(...each))],
  };
}

/** The place just outside the farthest of these lines, at a share of its length. Of two, it takes the lower. */
function besideOutermost(lines, middle) {
  const outwards = (line) => mean(line).map((value, j) => value - middle[j]);
  const reach = (line) => Math.hypot(...outwards(line)) + outwards(line)[1] / 100;
  const line = lines.reduce((best, each) => (reach(each) > reach(best) ? each : best));
  const shift = outwards(line).map((value) => (16 * value) / (Math.hypot(...outwards(line)) || 1));
  return (share) => between(...line, share).map((value, j) => value + shift[j]);
}

function drawRows(places) {
  const radius = radiusFor(count);
  const named = data.stops && data.kind !== "logits" ? namedCorners().map((i) => data.labels[i]).filter(Boolean) : [];
  const group = (layer, isIn, size) => {
    const markers = rows.filter(isIn).map((i) => {
      const marker = layer.marker(places[i], size);
      marker.dataset.row = i;
      if (spaces.labels[i]) marker.append(node("title", {}, spaces.labels[i]));
      return marker;
    });
    return markers.length ? draw(layer, ...markers) : "";
  };
  return [
    ...[...TARGETS, ...HELD_OUT].map((layer) => group(layer, (i) => layerAt(i) === layer, radius)),
    group(MISSED, isMissed, radius + 2),
    group(NAMED, (i) => named.includes(spaces.labels[i]), radius + 5),
  ];
}

function drawSpace(view, index, width, height) {
  const isSolid = view.names.length === 3;
  const scene = isSolid ? solidScene(view, width, height, poseOf(view, index)) : flatScene(view, width, height);
  const places = pointsOf(view).map(scene.place);
  const boundary = boundaryOf(view, state.frame);
  const ends = boundary ? crossings(boundary, scene.edges).map(scene.place) : [];
  const layer = view.kind === "boundary" && state.frame < lastFrame ? LAST_BOUNDARY : BOUNDARY;
  const outline = isSolid ? polygon(ends) : ends;
  const along = outline.slice(1).flatMap((to, k) => Array.from({ length: 40 }, (_, i) => between(outline[k], to, i / 40)));
  return [
    ...scene.behind,
    ends.length ? draw(layer, path([outline], isSolid ? { fill: ink, "fill-opacity": 0.1, "stroke-linejoin": "round" } : {})) : "",
    ...(count <= MOST_LABELLED && spaces.labels.length ? drawNames(places, spaces.labels, scene.frame, [...along, ...scene.clear]) : []),
    ...drawRows(places),
  ];
}

function tellMisses() {
  const share = (own) => `${own.filter(isMissed).length} of ${own.length}`;
  const [seen, unseen] = [targets, heldOut].map((signs) => rows.filter((i) => signs[at(i)]));
  const whose = heads > 1 ? ` for ${data.heads[state.head]}` : "";
  const ofTest = unseen.length ? `, and ${share(unseen)} held out` : "";
  byId("missed").textContent = `Missed${whose}: ${share(seen)} ${spaces.noun}s${ofTest}.`;
}

function layersInUse() {
  const hasNoTarget = targets.some((sign, i) => !sign && !heldOut[i]);
  const isProjected = views.some((view) => view.kind === "boundary");
  return [
    ...TARGETS.filter(({ sign }) => sign || hasNoTarget),
    ...(heldOut.some(Boolean) ? HELD_OUT : []),
    WRONG,
    ...(isProjected || views.some((view) => view.boundaries) ? [BOUNDARY] : []),
    ...(isProjected && lastFrame ? [LAST_BOUNDARY] : []),
  ];
}

document.querySelectorAll(".space > svg").forEach((svg, index) => {
  const view = views[index];
  let painted;
  onChange(() => {
    const now = JSON.stringify([state.frame, state.head, state.hidden, state.poses[index], sizeOf(svg)]);
    if (now !== painted) svg.replaceChildren(...drawSpace(view, index, ...sizeOf(svg)));
    painted = now;
  });
  const turn = (right, down) => update({ poses: { ...state.poses, [index]: tilted(poseOf(view, index), right, down) } });
  if (view.names.length === 3) enableDragging(svg, turn, turn);
});
onNewFrame(tellMisses);
buildLegend(byId("space-legend"), layersInUse());
update();

// Planes and boxes: where they meet, and how a box looks once it is turned.

export const dot = (u, v) => u.reduce((sum, value, j) => sum + value * v[j], 0);
export const mean = (points) => points[0].map((_, j) => points.reduce((sum, p) => sum + p[j], 0) / points.length);

export const between = (p, q, share) => p.map((value, j) => value + share * (q[j] - value));

/** Those of the box with these ranges. */
export function edgesOf(ranges) {
  const corners = Array.from({ length: 1 << ranges.length }, (_, i) => ranges.map((range, j) => range[(i >> j) & 1]));
  return corners.flatMap((corner, i) => ranges.flatMap((_, j) => (i & (1 << j) ? [] : [[corner, corners[i | (1 << j)]]])));
}

/** Where a plane meets these segments. */
export function crossings({ w, b }, segments) {
  return segments.flatMap(([p, q]) => {
    const [u, v] = [dot(w, p) + b, dot(w, q) + b];
    return u > 0 === v > 0 ? [] : [between(p, q, u / (u - v))];
  });
}

/** The corners of a convex polygon in order, with the first again at the end. */
export function polygon(points) {
  if (!points.length) return [];
  const [x, y] = mean(points);
  const angle = (p) => Math.atan2(p[1] - y, p[0] - x);
  const ordered = points.sort((p, q) => angle(p) - angle(q));
  return [...ordered, ordered[0]];
}

const turn = (u, v, angle) => [u * Math.cos(angle) - v * Math.sin(angle), u * Math.sin(angle) + v * Math.cos(angle)];

export function turned([u, v, w], { yaw, pitch }) {
  const [across, away] = turn(u, v, -yaw);
  const [depth, up] = turn(away, w, pitch);
  return { across, up, depth };
}

/** Of the poses that show a plane with this normal edge-on, one that is much like `usual`. */
export function edgeOn(normal, usual) {
  const poses = Array.from({ length: 180 }, (_, i) => {
    const yaw = usual.yaw + (i * Math.PI) / 90;
    const away = turn(normal[0], normal[1], -yaw)[1];
    return { yaw, pitch: Math.atan(away / normal[2]) || 0 };
  });
  const slant = (yaw) => Math.abs(Math.sin(2 * yaw)); // 0 where two of the box's sides are hidden
  const unlike = ({ yaw, pitch }) => Math.abs(pitch - usual.pitch) + Math.abs(slant(yaw) - slant(usual.yaw));
  return poses.reduce((best, each) => (unlike(each) < unlike(best) - 1e-9 ? each : best));
}

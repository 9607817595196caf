// Joins the parts that this page has.

import { drawBars } from "bars.js";
import { countUncut, fillCorners } from "corners.js";
import { drawCube, drawProjection } from "cube.js";
import { enableCurves } from "curves.js";
import { enableGestures } from "gestures.js";
import { LAYERS } from "layers.js";
import { buildLegend } from "legend.js";
import { drawPlane } from "plane.js";
import { enablePlayer } from "player.js";
import { byId, data, onChange, onNewFrame, state, update } from "state.js";
import { sizeOf } from "svg.js";

const [view, overlay] = [byId("view"), byId("overlay")];
const drawPicture = { cube: drawCube, projection: drawProjection, plane: drawPlane, logits: drawBars }[data.kind];

onChange(() => view.replaceChildren(...drawPicture(...sizeOf(view))));
buildLegend(byId("legend"), LAYERS);
if (overlay) {
  overlay.addEventListener("change", () => update({ overlay: overlay.value }));
  onChange(() => (overlay.value = state.overlay));
}
if (data.kind !== "logits") enableGestures();
if (data.isCube && data.needsCuts) onNewFrame(countUncut);
if (data.labels.length) onNewFrame(fillCorners);
if (data.curves.length) {
  enablePlayer();
  enableCurves();
}
update();

// A legend is built once, so its entries keep their places, and each hides its own layer.

import { onChange, state, update } from "state.js";
import { node, path } from "svg.js";

const listed = new Set();

/** A layer's `label()`, if it has one, follows the slider. Layers that an earlier legend lists are left out. */
export function buildLegend(element, layers) {
  const own = layers.filter((layer) => !listed.has(layer));
  own.forEach((layer) => listed.add(layer));
  for (const { name, shortName, style, marker, label = () => shortName ?? name } of own) {
    const button = element.appendChild(document.createElement("button"));
    const sample = marker ? marker([13, 7], 5) : path([[[0, 7], [26, 7]]]);
    const words = document.createElement("span");
    button.append(node("svg", { width: 26, height: 14, ...style }, sample), words);
    if (shortName) button.setAttribute("aria-label", name);
    button.addEventListener("click", () => {
      const others = state.hidden.filter((each) => each !== name);
      update({ hidden: state.hidden.includes(name) ? others : [...others, name] });
    });
    onChange(() => {
      words.textContent = label();
      button.setAttribute("aria-pressed", !state.hidden.includes(name));
    });
  }
}

// The table of corners, and the count of uncut edges.

import { namedCorners, whose } from "heads.js";
import { code, edges, heldOut, logit, logitOfSteps, sigmoid, targetAt } from "network.js";
import { byId, data } from "state.js";

/** Near 0.5, three digits would hide on which side it is. */
function outputText(z) {
  const digits = sigmoid(z).toFixed(3);
  if (digits !== "0.500") return digits;
  return z ? `0.5 ${z > 0 ? "+" : "\u2212"} ${Math.abs(z / 4).toExponential(0)}` : "exactly 0.5";
}

export function fillCorners() {
  const rows = data.labels.map((label, i) => {
    const [x, target, row] = [data.X[i], targetAt(i), document.createElement("tr")];
    const add = (words, sum) => {
      const cell = row.insertCell();
      cell.textContent = words;
      cell.classList.toggle("wrong", sum !== undefined && target === (sum > 0 ? -1 : 1));
    };
    add(label);
    row.classList.toggle("now", namedCorners().includes(i));
    add(target ? `${Number(target > 0)}${heldOut()[i] ? ", held out" : ""}` : "-");
    add(code(x));
    add(outputText(logit(x)), logit(x));
    if (data.hasSteps) add(Number(logitOfSteps(x) > 0), logitOfSteps(x));
    return row;
  });
  byId("corners").tBodies[0].replaceChildren(...rows);
}

export function countUncut() {
  const required = edges().filter((edge) => edge.isRequired);
  const uncut = required.filter((edge) => !edge.cutters.length).length;
  byId("uncut").textContent = `As steps, uncut: ${uncut} of ${required.length} required edges${whose()}${data.hasHeldOut ? ", between training rows" : ""}`;
  byId("uncut").classList.toggle("some", uncut > 0);
}

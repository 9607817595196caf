// The table of corners, and the count of uncut edges.

import { code, edges, logit, logitOfSteps, sigmoid, targets } from "network.js";
import { byId, data } from "state.js";

export function fillCorners() {
  const rows = data.labels.map((label, i) => {
    const [x, target, row] = [data.X[i], targets()[i], document.createElement("tr")];
    const add = (words, sum) => {
      const cell = row.insertCell();
      cell.textContent = words;
      cell.classList.toggle("wrong", sum !== undefined && target === (sum > 0 ? -1 : 1));
    };
    add(label);
    add(target ? Number(target > 0) : "-");
    add(code(x));
    add(sigmoid(logit(x)).toFixed(3), logit(x));
    if (data.hasSteps) add(Number(logitOfSteps(x) > 0), logitOfSteps(x));
    return row;
  });
  byId("corners").tBodies[0].replaceChildren(...rows);
}

export function countUncut() {
  const required = edges().filter((edge) => edge.isRequired);
  const uncut = required.filter((edge) => edge.cutter < 0).length;
  byId("uncut").textContent = `Uncut: ${uncut} of ${required.length} required edges`;
  byId("uncut").classList.toggle("some", uncut > 0);
}

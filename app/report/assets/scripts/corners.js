// The table of corners, and the count of uncut edges.

import { namedCorners, whose } from "heads.js";
import { keepInSight } from "lists.js";
import { code, edges, heldOut, logit, logitOfSteps, sigmoid, targetAt } from "network.js";
import { byId, data } from "state.js";

const [LETTER, OTHER_COLUMNS] = [8, 220]; // pixels

/** Near 0.5, three digits would hide on which side it is. */
function outputText(z) {
  const digits = sigmoid(z).toFixed(3);
  if (digits !== "0.500") return digits;
  return z ? `0.5 ${z > 0 ? "+" : "\u2212"} ${Math.abs(z / 4).toExponential(0)}` : "exactly 0.5";
}

/** A line may break between these, and never inside one. */
const pieces = (texts) => texts.map((textContent) => Object.assign(document.createElement("span"), { textContent }));

export function fillCorners() {
  const named = new Set(namedCorners());
  const rows = data.labels.map((label, i) => {
    const [x, target, row] = [data.X[i], targetAt(i), document.createElement("tr")];
    const add = (parts, sum) => {
      const cell = row.insertCell();
      cell.append(...parts);
      cell.classList.toggle("wrong", sum !== undefined && target === (sum > 0 ? -1 : 1));
    };
    add(pieces(label.split(/(?<=,)/)));
    row.classList.toggle("now", named.has(i));
    add([target ? `${Number(target > 0)}${heldOut()[i] ? ", held out" : ""}` : "-"]);
    add(pieces(code(x).match(/.{1,8}/g) ?? []));
    add([outputText(logit(x))], logit(x));
    if (data.hasSteps) add([Number(logitOfSteps(x) > 0)], logitOfSteps(x));
    return row;
  });
  const letters = Math.max(...data.labels.map((label) => label.length)) + code(data.X[0]).length;
  byId("corners").classList.toggle("long-codes", LETTER * letters + OTHER_COLUMNS > byId("rows").clientWidth);
  byId("corners").tBodies[0].replaceChildren(...rows);
  const first = byId("corners").querySelector(".now");
  if (first) keepInSight(first);
}

export function countUncut() {
  const required = edges().filter((edge) => edge.isRequired);
  const uncut = required.filter((edge) => !edge.cutters.length).length;
  byId("uncut").textContent = `As steps, uncut: ${uncut} of ${required.length} required edges${whose()}${data.hasHeldOut ? ", between training rows" : ""}`;
  byId("uncut").classList.toggle("some", uncut > 0);
}

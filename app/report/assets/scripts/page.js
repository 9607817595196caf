// What every page has: the menus of outputs, the figures that follow them, and the copy button.

import { byId, onChange, state, update } from "state.js";

for (const menu of document.querySelectorAll("select.head")) {
  menu.addEventListener("change", () => update({ head: Number(menu.value) }));
  onChange(() => (menu.value = state.head));
}

for (const group of document.querySelectorAll(".by-output")) {
  onChange(() => {
    const chosen = group.querySelector(`[data-head="${state.head}"]`) ?? group.firstElementChild;
    for (const figure of group.children) figure.hidden = figure !== chosen;
  });
}

byId("copy")?.addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("counterexample")); // in case the browser refuses
  const isCopied = await navigator.clipboard?.writeText(byId("counterexample").textContent).then(() => true, () => false);
  byId("copy").textContent = isCopied ? "Copied" : "Selected: press Ctrl+C";
});

update();

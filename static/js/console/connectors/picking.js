// Filters and counts an import's list, and keeps it true to the file and address above it.

import { byId } from "../../dom.js";

const form = byId("import");
const boxes = (selector = "") => [...form.querySelectorAll(`.picks > li${selector} [name="pick"]`)];

function count() {
  if (!byId("pick-all")) return;
  const shown = boxes(":not([hidden])");
  const picked = shown.filter((box) => box.checked).length;
  byId("pick-all").checked = picked > 0 && picked === shown.length;
  byId("pick-all").indeterminate = picked > 0 && picked < shown.length;
  byId("pick-count").textContent = boxes().filter((box) => box.checked).length;
}

function filter(text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const row of form.querySelectorAll(".picks > li")) {
    row.hidden = !words.every((word) => row.dataset.words.toLowerCase().includes(word));
  }
}

form.addEventListener("input", ({ target }) => {
  if (target.id === "pick-filter") filter(target.value);
  if (target.id === "pick-all") for (const box of boxes(":not([hidden])")) box.checked = target.checked;
  if (target.closest("#source")) byId("plan").replaceChildren();
  count();
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.closest("#plan input")) event.preventDefault();
});

form.addEventListener("htmx:afterSettle", count);

// A scene's tools as a list to tick. They are sent in one field, as a form may have only 1,000.

import { byId, clone, fill, slot } from "../../dom.js";

const picker = byId("picker");
const field = picker.querySelector("[name=tools]");
const search = picker.querySelector("[type=search]");
const chosen = new Set(field.value.split(/,\s*/).filter(Boolean));

const rows = JSON.parse(byId("tool-choices").textContent).map(([name, description]) => {
  const row = fill(clone("pick"), { name, description });
  const box = row.querySelector("input");
  box.checked = chosen.has(name);
  box.addEventListener("change", () => {
    if (!chosen.delete(name)) chosen.add(name);
    field.value = [...chosen].join(", ");
    field.dispatchEvent(new Event("input", { bubbles: true }));
    showCount();
  });
  return row;
});

function showCount() {
  slot(picker, "count").textContent = chosen.size;
  slot(picker, "many").hidden = chosen.size <= picker.dataset.most;
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
  slot(picker, "none").hidden = rows.some((row) => !row.hidden);
}

search.addEventListener("input", filter);
search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
picker.querySelector(".picks").append(...rows);
showCount();
filter();

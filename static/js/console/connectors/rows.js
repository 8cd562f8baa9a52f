// Adds a row to a tool's parameters.

import { byId } from "../../dom.js";

byId("add-row")?.addEventListener("click", () => {
  const total = byId("id_row-TOTAL_FORMS");
  const row = byId("blank-row").innerHTML.replaceAll("__prefix__", total.value);
  byId("rows").insertAdjacentHTML("beforeend", row);
  byId(`id_row-${total.value++}-name`).focus();
});

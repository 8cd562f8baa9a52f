import { byId } from "../dom.js";
import { keep, recall } from "../storage.js";

/** The checkbox with this id, which remembers how it was left. */
export function preference(id) {
  const box = byId(id);
  const stored = recall(id);
  if (stored) box.checked = stored === "on";
  box.addEventListener("change", () => keep(id, box.checked ? "on" : "off"));
  return box;
}

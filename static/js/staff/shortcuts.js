// A key presses whichever control has it as `data-key`, so it can do only what the page offers.

import { preference } from "./preferences.js";

const enabled = preference("wants-shortcuts");
const TEXT_BOX = "textarea, select, input:not([type=radio], [type=checkbox])";

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target.matches(TEXT_BOX)) {
    if (key === "Escape") {
      event.preventDefault(); // A search box would empty itself.
      target.blur();
    }
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!control || !enabled.checked || event.repeat) return;
  event.preventDefault();
  control.focus();
  control.click();
});

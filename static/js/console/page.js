// What every console page does.

import { byId, signal } from "../dom.js";
import { toast } from "../staff/actions.js";

const words = byId("console").dataset;

// A download leaves the page in place, so a form cannot stay busy for ever.
const BUSY_AT_MOST_MS = 8000;

window.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), BUSY_AT_MOST_MS);
});

document.addEventListener("click", async (event) => {
  const source = byId(event.target.closest("[data-copies]")?.dataset.copies);
  if (!source) return;
  // The clipboard is only there on https and on localhost.
  if (!navigator.clipboard) return source.select?.() ?? getSelection().selectAllChildren(source);
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  toast(words.copied, "success");
});

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.body.addEventListener(failure, () => toast(words.failed, "danger"));
}

// So that a filtered list can be shared, and is still there after Back.
document.body.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (detail.successful && target.matches("[data-keeps-address]")) history.replaceState(null, "", detail.xhr.responseURL);
});

document.body.addEventListener("htmx:afterSettle", () => signal("parts-refreshed"));
document.querySelector(".sections [aria-current]")?.scrollIntoView({ block: "nearest" });

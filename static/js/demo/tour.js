// Ticks the tour's steps off, and keeps it open from page to page.

import { byId } from "../dom.js";

const tour = byId("tour");
const KEY = "handrail-demo-tour";
const EVERY_MS = 2000;

const doneIn = (element) => element.querySelector("[data-done]")?.dataset.done;

async function refresh() {
  const answer = await fetch(tour.dataset.address).catch(() => null);
  if (!answer?.ok) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").body;
  // Only on a change, so that neither the focus nor a step that was opened by hand is lost.
  if (![undefined, doneIn(tour)].includes(doneIn(fresh))) tour.replaceChildren(...fresh.children);
}

function putInComposer(text) {
  const box = document.querySelector("#composer textarea");
  if (!box) return;
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  if (byId("sidebar").matches(":popover-open")) byId("sidebar").hidePopover();
  box.focus();
}

if (tour) {
  setInterval(() => tour.open && !document.hidden && refresh(), EVERY_MS);
  document.body.addEventListener("card-settled", refresh);
  tour.addEventListener("click", (event) => {
    const text = event.target.closest("[data-says]")?.dataset.says;
    if (text) putInComposer(text);
  });
  // Not in storage.js, which forgets all of it when the tour switches to another account.
  try {
    tour.open = sessionStorage.getItem(KEY) === "true";
    tour.addEventListener("toggle", () => sessionStorage.setItem(KEY, tour.open));
  } catch {}
}

// Brings `data-part` elements up to date from an htmx response, touching only the children that
// changed. A whole swap would lose the selection, the focus, opened traces and open dialogs.

import { byId, signal } from "../dom.js";

// Scripts rewrite times and markdown, so a child is compared with what the server last sent.
const sent = new WeakMap();
for (const child of document.querySelectorAll("[data-part] > *")) sent.set(child, child.outerHTML);

export const openConversation = byId("desk")?.dataset.conversation;

// A conversation that the assistant has sends staff no news, so it is also looked at this often.
const LOOK_ANYWAY_MS = 10_000;
let lookedAt = 0;

// On a busy site there is news several times a second, for every open page.
const QUEUES_AT_MOST_EVERY_MS = 1000;
let queuesDueAt = 0;
let queuesTimer;

function refreshQueues() {
  clearTimeout(queuesTimer);
  queuesTimer = setTimeout(() => {
    queuesDueAt = Date.now() + QUEUES_AT_MOST_EVERY_MS;
    signal("queues-changed");
  }, Math.max(0, queuesDueAt - Date.now()));
}

/** Ask for the parts again. `changed` lists the conversations with news, where that is known. */
export function refresh(changed = []) {
  refreshQueues();
  const elsewhere = changed.length && !changed.includes(openConversation);
  if (elsewhere && Date.now() - lookedAt < LOOK_ANYWAY_MS) return;
  lookedAt = Date.now();
  signal("conversation-changed");
}

/** Run now, and again whenever parts have been refreshed. */
export function onParts(action) {
  action();
  document.body.addEventListener("parts-refreshed", action);
}

document.body.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.isError || !detail.target.matches("[data-refreshes]")) return;
  detail.shouldSwap = false;
  const response = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  for (const part of response.querySelectorAll("[data-part]")) patch(byId(part.id), part);
  signal("parts-refreshed");
});

function patch(part, fresh) {
  const focused = document.activeElement;
  const focusedChild = [...part.children].find((child) => child.contains(focused));
  const present = new Map([...part.children].map((child) => [child.id, child]));
  const wanted = [...fresh.children].map((child) => reuse(present.get(child.id), child));
  const kept = new Set(wanted);
  const gone = [...present.values()].filter((child) => !kept.has(child));
  for (const child of gone) child.remove();
  // A click aimed at a card that has just left must not land on the one that took its place.
  if (gone.length && part.matches("[data-steady]")) part.animate({ pointerEvents: ["none", "none"] }, 700);
  let next = part.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else part.insertBefore(child, next);
  }
  if (focusedChild && document.activeElement !== focused) {
    const successor = focused.isConnected ? focused : byId(focusedChild.id);
    (successor?.querySelector("summary") ?? successor)?.focus({ preventScroll: true });
  }
}

function reuse(old, fresh) {
  if (old && sent.get(old) === fresh.outerHTML) return old;
  sent.set(fresh, fresh.outerHTML);
  if (old?.matches("details")) fresh.open = old.open;
  return fresh;
}

// The count on the launcher: what staff have written, and replies that came after it was closed.

import { bearer, get } from "../api.js";
import { byId } from "../dom.js";
import { tellHost } from "./host.js";

const POLL_MS = 30_000;

let fromStaff = 0;
let missed = 0;

function show() {
  const count = fromStaff + missed;
  const label = byId("unread-label").content.textContent.replace("{count}", count);
  tellHost("unread", { count, label });
}

export async function refreshBadge() {
  const listed = bearer.secret ? await get("conversations/").catch(() => null) : { results: [] };
  if (listed) fromStaff = listed.results.reduce((sum, { unread }) => sum + unread, 0);
  show();
}

export function clearMissed() {
  missed = 0;
  show();
}

export function countMissedReplies(log) {
  new MutationObserver((changes) => {
    if (!("closed" in document.body.dataset)) return;
    const added = changes.flatMap(({ addedNodes }) => [...addedNodes]);
    missed += added.filter((node) => node.matches("[data-role=assistant], .card")).length;
    show();
  }).observe(log, { childList: true });
}

document.body.addEventListener("conversations-changed", refreshBadge);
setInterval(() => document.hidden || refreshBadge(), POLL_MS);

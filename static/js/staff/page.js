// What every staff page does.

import "./actions.js";
import "./shortcuts.js";
import "./times.js";
import { noticeCounts } from "./alerts.js";
import { followQueues } from "./live.js";
import { refresh } from "./parts.js";

const title = document.title;

function showCounts(counts) {
  for (const badge of document.querySelectorAll("[data-count]")) {
    badge.textContent = counts[badge.dataset.count] || "";
  }
  const needed = counts.waiting + counts.unread;
  document.title = needed ? `(${needed}) ${title}` : title;
}

followQueues(({ counts, changed }) => {
  showCounts(counts);
  noticeCounts(counts, changed);
  if (!document.hidden) refresh(changed);
});

document.addEventListener("visibilitychange", () => document.hidden || refresh());

// The open conversation: its thread, and marking it read.

import { post } from "../api.js";
import { showMarkdown } from "../chat/markdown.js";
import { stayAtEnd } from "../chat/scrolling.js";
import { byId, showState } from "../dom.js";
import { onParts, openConversation } from "./parts.js";
import { startWriting } from "./writing.js";

function markRead() {
  if (!byId("holder").matches("[data-to-read]") || document.hidden || !document.hasFocus()) return;
  // If this fails the mark stays, and the next refresh tries again.
  post(`conversations/${openConversation}/read/`).catch(() => {});
}

onParts(() => {
  for (const reply of byId("log").querySelectorAll("[data-markdown]")) {
    showMarkdown(reply, reply.textContent);
    delete reply.dataset.markdown;
  }
  markRead();
});
addEventListener("focus", markRead);

const jumpToEnd = stayAtEnd();
startWriting(jumpToEnd);

// Following the end of the thread would push a trace out of sight as it unfolds.
byId("log").addEventListener("click", ({ target }) => {
  const summary = target.closest("summary");
  const afterLayout = (action) => requestAnimationFrame(() => requestAnimationFrame(action));
  if (summary) afterLayout(() => summary.scrollIntoView({ block: "nearest" }));
});

byId("tools")?.addEventListener("change", ({ target }) => {
  if (target.id === "tool") showState(byId("tool-forms"), target.value);
});
document.body.addEventListener("posted", jumpToEnd);

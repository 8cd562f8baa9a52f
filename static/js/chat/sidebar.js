import { byId, signal } from "../dom.js";

const otherTabs = new BroadcastChannel("conversations");
const refresh = () => signal("conversations-changed");

export function refreshLists() {
  refresh();
  otherTabs.postMessage(null);
}

otherTabs.addEventListener("message", refresh);

// The server names a conversation after its first message, and the list is where that shows up.
byId("conversations").addEventListener("htmx:afterSwap", ({ currentTarget }) => {
  const title = currentTarget.querySelector("[aria-current] [data-title]")?.textContent;
  if (!title) return;
  byId("title").textContent = title;
  document.title = `${title} · Handrail`;
});

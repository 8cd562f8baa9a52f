// The dialog in which customers see and delete what is remembered about them.

import { get, post } from "../api.js";
import { byId, clone, fill, showState, slot } from "../dom.js";

export function offerMemory() {
  const dialog = byId("memory");
  if (!dialog) return;
  byId("open-memory").addEventListener("click", () => {
    showState(dialog, "loading");
    dialog.showModal();
    show();
  });
  byId("forget-all").addEventListener("click", () => show("memories/forget/"));

  /** List the memories, after a change if one is given. */
  async function show(change) {
    try {
      if (change) await post(change);
      const { results } = await get("memories/");
      byId("memories").replaceChildren(...results.map(row));
      showState(dialog, results.length ? "some" : "none");
      fill(dialog, { problem: "" });
    } catch (error) {
      fill(dialog, { problem: error.message });
    }
    if (change) byId("close-memory").focus();
  }

  function row({ id, kind, topic, text, conversation, expires_at }) {
    const until = new Date(expires_at).toLocaleDateString(document.documentElement.lang, { dateStyle: "medium" });
    const item = fill(clone("memory-item"), { text, until });
    for (const label of item.querySelectorAll("[data-is]")) label.hidden = label.dataset.is !== `${kind} ${topic}`;
    slot(item, "source").href = `/conversations/${conversation}/`;
    slot(item, "source").hidden = window !== top;
    item.querySelector("button").addEventListener("click", () => show(`memories/${id}/forget/`));
    return item;
  }
}

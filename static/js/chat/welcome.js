// The new-conversation screen.

import { post } from "../api.js";
import { byId } from "../dom.js";

export function offerTopics(onSuggestion) {
  const form = byId("welcome");
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    for (const group of form.querySelectorAll("[data-scene]")) {
      group.hidden = group.dataset.scene !== target.value;
    }
  });
  for (const button of form.querySelectorAll(".suggestion")) {
    button.addEventListener("click", () => onSuggestion(button.value));
  }
}

/** Create a conversation on the chosen topic, turn this page into its own, and return its id. */
export async function startConversation() {
  const form = byId("welcome");
  const { id } = await create(new FormData(form).get("scene"));
  byId("topic").textContent = form.querySelector(":checked")?.dataset.title ?? "";
  form.remove();
  byId("thread").hidden = false;
  history.replaceState(null, "", `/conversations/${id}/`);
  return id;
}

async function create(scene) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  try {
    return await post("conversations/", { scene, time_zone: timeZone });
  } catch (error) {
    if (error.code !== "unknown_time_zone") throw error;
    return post("conversations/", { scene });
  }
}

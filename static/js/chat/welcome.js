// The new-conversation screen.

import { post } from "../api.js";
import { byId } from "../dom.js";

export function offerSuggestions(onSuggestion) {
  for (const button of byId("welcome").querySelectorAll(".suggestion")) {
    button.addEventListener("click", () => onSuggestion(button.value));
  }
}

/** Create a conversation, turn this page into its own, and return its id. */
export async function startConversation() {
  const { id } = await create();
  byId("welcome").remove();
  byId("thread").hidden = false;
  byId("chat").dataset.conversation = id;
  // Inside another site, the address stays that of the widget's frame.
  if (window === top) history.replaceState(null, "", `/conversations/${id}/`);
  return id;
}

async function create() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  try {
    return await post("conversations/", { time_zone: timeZone });
  } catch (error) {
    if (error.code !== "unknown_time_zone") throw error;
    return post("conversations/");
  }
}

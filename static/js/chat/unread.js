import { post } from "../api.js";
import { refreshLists } from "./sidebar.js";

// One change by staff comes as several events.
const GATHER_MS = 150;

/** Mark the conversation as read whenever its owner is looking. Returns a listener for frames. */
export function readWhileLooking(conversationId) {
  let unread = true;
  let timer;

  async function settle() {
    if (!unread) return;
    if (!document.hidden && !("closed" in document.body.dataset)) {
      unread = false;
      await post(`conversations/${conversationId}/read/`).catch(() => (unread = true));
    }
    refreshLists();
  }

  document.addEventListener("visibilitychange", settle);
  settle();
  return (frame) => {
    if (!mayBeFromStaff(frame)) return;
    unread = true;
    clearTimeout(timer);
    timer = setTimeout(settle, GATHER_MS);
  };
}

const mayBeFromStaff = ({ type, data }) =>
  type === "card" || (type === "message" && ["operator", "notice"].includes(data.role));

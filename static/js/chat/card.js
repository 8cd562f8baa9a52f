import { post } from "../api.js";
import { clone, fill, showState, slot } from "../dom.js";

const TONES = {
  awaiting_user: "accent",
  queued: "accent",
  running: "accent",
  awaiting_staff: "warning",
  unknown: "warning",
  succeeded: "success",
  failed: "danger",
};

export function createCard(id) {
  const card = clone("card");
  card.id = `card-${id}`;
  slot(card, "title").id = `title-${id}`;
  card.setAttribute("aria-labelledby", `title-${id}`);
  for (const button of card.querySelectorAll("[data-action]")) {
    button.setAttribute("aria-describedby", `title-${id}`);
    button.addEventListener("click", (event) => {
      // Cards move as they settle, so a double click's second half could land on another button.
      if (event.detail < 2) act(card, id, button.dataset.action);
    });
  }
  return card;
}

export function updateCard(card, data) {
  const { state, title, status, effect, note, receipt } = data;
  const rows = [...data.fields, ...data.details];
  // The button that has the focus is about to be hidden.
  if (card.contains(document.activeElement)) card.focus({ preventScroll: true });
  fill(card, { title, status, effect, note, receipt, problem: "" });
  slot(card, "rows").replaceChildren(
    ...rows.map(({ label, value }) => fill(clone("card-row"), { label, value })),
  );
  if (state === "awaiting_user") showExpiry(slot(card, "expiry"), new Date(data.expires_at));
  card.querySelector(".badge").dataset.tone = TONES[state] ?? "";
  card.ariaBusy = null;
  showState(card, state);
}

function showExpiry(time, date) {
  if (!time) return; // A read-only card has no footer.
  const today = date.toDateString() === new Date().toDateString();
  const format = { timeStyle: "short", dateStyle: today ? undefined : "medium" };
  time.dateTime = date.toISOString();
  time.textContent = date.toLocaleString(document.documentElement.lang, format);
}

async function act(card, id, action) {
  if (card.ariaBusy) return;
  card.ariaBusy = "true";
  fill(card, { problem: "" });
  try {
    // A decided card stays busy until its event redraws it.
    if (action !== "again") return await post(`approvals/${id}/decision/`, { decision: action });
    await post(`approvals/${id}/again/`);
  } catch (error) {
    fill(card, { problem: error.message });
  }
  card.ariaBusy = null;
}

// Dialogs, and forms that post their fields as JSON to the API path in `data-post`.

import { post } from "../api.js";
import { byId, slot } from "../dom.js";
import { refresh } from "./parts.js";

const TOAST_MS = 6000;
let toastTimer;

export function toast(text, tone) {
  clearTimeout(toastTimer);
  byId("toast").textContent = text;
  byId("toast").dataset.tone = tone;
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // A decided card leaves, so a double click's second half could land on the next one's button.
  if (event.detail > 1 && button.form?.dataset.post) return event.preventDefault();
  if (button.matches("[data-closes]")) button.closest("dialog").close();
  if (button.dataset.opens) {
    const dialog = byId(button.dataset.opens);
    dialog.showModal();
    dialog.dispatchEvent(new Event("opened"));
  }
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const problem = slot(form, "problem");
  problem?.replaceChildren();
  form.ariaBusy = "true";
  try {
    await post(form.dataset.post, bodyOf(form, event.submitter));
    form.closest("dialog")?.close();
    form.reset();
    if (form.dataset.done) toast(form.dataset.done, "success");
    document.body.dispatchEvent(new CustomEvent("posted", { detail: form }));
  } catch (error) {
    if (problem?.isConnected) problem.textContent = error.message;
    else toast(error.message, "danger");
  }
  form.ariaBusy = null;
  refresh();
});

function bodyOf(form, submitter) {
  const body = Object.fromEntries(new FormData(form, submitter));
  for (const box of form.querySelectorAll("[type=checkbox]")) body[box.name] = box.checked;
  const filled = [...form.querySelectorAll("[data-argument]")].filter((field) => field.value);
  if (filled.length) {
    body.arguments = Object.fromEntries(filled.map((field) => [field.dataset.argument, valueOf(field)]));
  }
  return body;
}

function valueOf(field) {
  if (field.type === "number") return field.valueAsNumber;
  if (!field.matches("[data-json]")) return field.value;
  try {
    return JSON.parse(field.value);
  } catch {
    field.focus();
    throw new Error(field.form.dataset.badJson);
  }
}

import { byId, clone, fill, showState, slot } from "../dom.js";
import { createCard, updateCard } from "./card.js";
import { createChoices } from "./choices.js";
import { Draft } from "./draft.js";
import { showMarkdown } from "./markdown.js";

const WORKING = ["queued", "running"];

/** Draws a conversation from its events. */
export class Thread {
  seq = 0;
  #log = byId("log");
  #draft = new Draft(byId("draft"));
  #steps = new Map();
  #cards = new Map();
  #working = new Set();
  #turn = "done";
  #choices;
  #onChoose;

  constructor({ onChoose }) {
    this.#onChoose = onChoose;
  }

  get isThinking() {
    return this.#turn === "running" && !this.#draft.isShowing;
  }

  /** A turn that waits only for a card's answer has nothing to stop. */
  get isBusy() {
    return this.#turn === "running" || (this.#turn === "waiting" && this.#working.size > 0);
  }

  /** Returns the element that a screen reader should now hear, if any. */
  apply({ seq, type, data }) {
    this.seq = seq ?? this.seq;
    switch (type) {
      case "delta":
        return this.#draft.extend(data);
      case "message":
        return this.#addMessage(data);
      case "call":
        return this.#showCall(data);
      case "card":
        return this.#showCard(data);
      case "choices":
        return (this.#choices = this.#log.appendChild(createChoices(data, this.#onChoose)));
      case "mode":
        return this.#choices?.remove();
      case "turn":
        return this.#moveTurn(data);
    }
  }

  #addMessage({ id, role, text }) {
    this.#draft.finish(id);
    if (role !== "notice") this.#choices?.remove();
    const message = this.#log.appendChild(clone(`message-${role}`));
    if (role === "assistant") showMarkdown(slot(message, "text"), text);
    else fill(message, { text });
    return role === "user" ? undefined : message;
  }

  #showCall({ id, label, state }) {
    if (WORKING.includes(state)) this.#working.add(id);
    else this.#working.delete(id);
    // A call that awaits the customer is followed at once by its card.
    if (state === "blocked" || state === "awaiting_user" || this.#cards.has(id)) return;
    if (!this.#steps.has(id)) this.#steps.set(id, this.#log.appendChild(clone("call")));
    showState(fill(this.#steps.get(id), { label }), state);
  }

  #showCard(data) {
    const { id, state } = data;
    this.#steps.get(id)?.remove();
    if (!this.#cards.has(id)) this.#cards.set(id, this.#log.appendChild(createCard(id)));
    updateCard(this.#cards.get(id), data);
    return WORKING.includes(state) ? undefined : this.#cards.get(id);
  }

  #moveTurn({ state }) {
    this.#turn = state;
    if (state !== "running") this.#draft.discard();
    return state === "stopped" ? this.#log.appendChild(clone("stopped")) : undefined;
  }
}

import { backoff, post } from "../api.js";
import { byId, clone, fill, showState } from "../dom.js";
import { keep, recall } from "../storage.js";

/**
 * Messages on their way, sent in order. Each is stored until the server accepts or refuses it, and
 * shown as pending until its event arrives. Its `client_id` makes sending it twice harmless.
 */
export class Outbox {
  #conversationId;
  #handlers;
  #queue = [];
  #shown = new Map();
  #sending = false;
  #failures = 0;
  #timer;

  constructor(conversationId, handlers) {
    this.#conversationId = conversationId;
    this.#handlers = handlers;
    for (const message of this.#stored) this.#enqueue(message);
  }

  add(text) {
    // `crypto.randomUUID` is missing on a site served over plain HTTP.
    const message = { text, client_id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    this.#stored = [...this.#stored, message];
    this.#enqueue(message);
    this.flush();
  }

  /** Forget a message: it is in the thread, or back in the message box. */
  remove(clientId) {
    if (!this.#shown.has(clientId)) return;
    this.#shown.get(clientId).remove();
    this.#shown.delete(clientId);
    this.#dequeue(clientId);
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    while (this.#queue.length && (await this.#deliver(this.#queue[0])));
    this.#sending = false;
  }

  /** Returns whether the next message may follow. */
  async #deliver(message) {
    try {
      await post(`conversations/${this.#conversationId}/messages/`, message);
      this.#dequeue(message.client_id);
    } catch (error) {
      if (error.mayPass || error.status === 401) {
        this.#hold(error);
        return false;
      }
      this.remove(message.client_id);
      this.#handlers.onRefused(message.text, error);
    }
    this.#failures = 0;
    return true;
  }

  #hold(error) {
    for (const { client_id } of this.#queue) showState(this.#shown.get(client_id), "retrying");
    if (error.mayPass) this.#timer = setTimeout(() => this.flush(), backoff(this.#failures++));
    else this.#handlers.onSignedOut();
  }

  #enqueue(message) {
    const pending = fill(clone("message-pending"), { text: message.text });
    this.#queue.push(message);
    this.#shown.set(message.client_id, byId("outbox").appendChild(pending));
  }

  #dequeue(clientId) {
    const isOther = (message) => message.client_id !== clientId;
    this.#queue = this.#queue.filter(isOther);
    this.#stored = this.#stored.filter(isOther);
  }

  // Read afresh each time, as another tab may have added to it.
  get #stored() {
    return recall(`outbox:${this.#conversationId}`) ?? [];
  }

  set #stored(messages) {
    keep(`outbox:${this.#conversationId}`, messages);
  }
}

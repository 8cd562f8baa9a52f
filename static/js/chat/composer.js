import { byId } from "../dom.js";
import { keep, recall } from "../storage.js";
import { isSendKey } from "./keys.js";

/** The message box. What is typed in it survives a reload. */
export class Composer {
  #box = byId("text");
  #stop = byId("stop");
  #key;

  constructor(conversationId, { onSend, onStop }) {
    const form = byId("composer");
    this.#key = `draft:${conversationId}`;
    this.text = this.text || (recall(this.#key) ?? "");
    this.#box.addEventListener("input", () => this.#changed());
    this.#box.addEventListener("keydown", (event) => {
      if (!isSendKey(event)) return;
      event.preventDefault();
      form.requestSubmit();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.text.trim()) onSend();
      this.focus();
    });
    this.#stop.addEventListener("click", onStop);
    this.focus();
  }

  get text() {
    return this.#box.value;
  }

  set text(text) {
    this.#box.value = text;
    this.#changed();
  }

  /** Put a refused message back, ahead of anything typed since. */
  restore(text) {
    this.text = [text, this.text].filter(Boolean).join("\n\n");
  }

  /** The new conversation now has an id to keep the draft under. */
  moveTo(conversationId) {
    keep(this.#key, "");
    this.#key = `draft:${conversationId}`;
    this.#changed();
  }

  showProblem(message) {
    byId("problem").hidden = !message;
    byId("problem").lastElementChild.textContent = message;
  }

  showStop(shown) {
    if (!shown && document.activeElement === this.#stop) this.focus();
    this.#stop.hidden = !shown;
  }

  /** Not on a touch screen, where it would raise the keyboard over the thread. */
  focus() {
    if (!matchMedia("(pointer: coarse)").matches) this.#box.focus();
  }

  #changed() {
    keep(this.#key, this.text);
    byId("send").disabled = !this.text.trim();
    this.#fitText();
  }

  #fitText() {
    const { form, style } = this.#box;
    // The box collapses to be measured, which would scroll the thread if its form did too.
    form.style.minHeight = `${form.offsetHeight}px`;
    style.height = "";
    if (this.text) style.height = `${this.#box.scrollHeight}px`;
    form.style.minHeight = "";
  }
}

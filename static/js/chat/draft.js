import { clone, slot } from "../dom.js";
import { showMarkdown } from "./markdown.js";

/** The reply that is being written, assembled from `delta` frames. */
export class Draft {
  #container;
  #id = null;
  #codePoints = [];
  #finished = new Set();
  #frame = 0;

  constructor(container) {
    this.#container = container;
  }

  get isShowing() {
    return this.#codePoints.length > 0;
  }

  extend({ id, offset, text }) {
    if (this.#finished.has(id)) return;
    if (id !== this.#id) {
      this.discard();
      this.#id = id;
    }
    if (offset > this.#codePoints.length) return;
    this.#codePoints = this.#codePoints.slice(0, offset).concat(Array.from(text));
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /** The stored message with this id has arrived. */
  finish(id) {
    this.#finished.add(id);
    if (id === this.#id) this.discard();
  }

  discard() {
    if (this.#id === null) return;
    this.#finished.add(this.#id);
    cancelAnimationFrame(this.#frame);
    this.#id = null;
    this.#codePoints = [];
    this.#frame = 0;
    this.#container.replaceChildren();
  }

  #draw() {
    this.#frame = 0;
    if (!this.#container.firstChild) this.#container.append(clone("message-assistant"));
    showMarkdown(slot(this.#container, "text"), this.#codePoints.join(""));
  }
}

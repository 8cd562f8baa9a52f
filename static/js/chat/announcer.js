import { byId } from "../dom.js";

const KEEP_MS = 10_000;

/** Have a screen reader say this element. The thread is not live, or every token would be read. */
export function announce(element) {
  const line = document.createElement("p");
  line.textContent = element.innerText;
  byId("announcer").append(line);
  setTimeout(() => line.remove(), KEEP_MS);
}

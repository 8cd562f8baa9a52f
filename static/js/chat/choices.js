import { clone, fill } from "../dom.js";

/** The buttons under a question. A press sends its text as an ordinary message. */
export function createChoices({ question, options }, onChoose) {
  const group = clone("choices");
  group.ariaLabel = question;
  for (const text of options) {
    const button = group.appendChild(fill(clone("choice"), { text }));
    button.addEventListener("click", () => {
      group.remove();
      onChoose(text);
    });
  }
  return group;
}

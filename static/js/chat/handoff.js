import { byId, showState } from "../dom.js";

/** Who the customer is talking to, and the buttons that change it. */
export class Handoff {
  #banners = byId("handoff");

  constructor({ onAsk, onRelease }) {
    onPress(byId("ask-for-person"), onAsk);
    onPress(byId("release"), onRelease);
  }

  show({ mode, staffed }) {
    byId("chat").dataset.mode = mode;
    showState(this.#banners, mode === "waiting" && !staffed ? "unstaffed" : mode);
  }
}

function onPress(button, act) {
  button.addEventListener("click", async ({ detail }) => {
    // The layout shifts with the mode, so a double click's second half could undo the first.
    if (detail > 1 || button.ariaBusy) return;
    button.ariaBusy = "true";
    await act();
    button.ariaBusy = null;
  });
}

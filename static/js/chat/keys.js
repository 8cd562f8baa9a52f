// Safari ends the composition before the Enter that accepted it, and marks the key with this code.
const IME_KEY_CODE = 229;

/** Whether this key press means "send", rather than a new line or an IME's candidate. */
export const isSendKey = (event) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== IME_KEY_CODE;

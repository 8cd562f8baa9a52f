// Messages to and from the page around the frame, which must be on one of the site's origins.

import { byId } from "../dom.js";

export const setup = JSON.parse(byId("setup").textContent);

const TIMEOUT_MS = 15_000;
const waiting = new Map();
let origin;

export const hostOrigin = () => origin;

export function tellHost(type, data) {
  if (origin) parent.postMessage({ type, ...data }, origin);
}

/** Resolves to `{token, isFixed, pass}`, where a null token means nobody, or to `{failed}`. */
export function askForToken() {
  const id = Math.random();
  return new Promise((resolve) => {
    waiting.set(id, resolve);
    setTimeout(resolve, TIMEOUT_MS, { failed: "unreachable" });
    tellHost("vouch", { id });
  }).finally(() => waiting.delete(id));
}

/** These three messages are all that the host can say. */
export function listenToHost({ onHello, onState }) {
  addEventListener("message", (event) => {
    if (event.source !== parent || !setup.origins.includes(event.origin)) return;
    origin = event.origin;
    const { type, id } = event.data ?? {};
    if (type === "hello") onHello();
    if (type === "state") onState(event.data);
    if (type === "token") waiting.get(id)?.(event.data);
  });
}

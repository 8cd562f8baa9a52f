// What this user has typed and not yet sent. Storage may be full or forbidden, and the page must
// work without it.

import { byId } from "./dom.js";

const PREFIX = `handrail:${byId("shell").dataset.user}:`;

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** Keeping an empty text or list forgets the key. */
export function keep(key, value) {
  try {
    if (value.length) localStorage.setItem(PREFIX + key, JSON.stringify(value));
    else localStorage.removeItem(PREFIX + key);
  } catch {}
}

export function forgetAll() {
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX)) localStorage.removeItem(key);
    }
  } catch {}
}

// What this user has typed and not yet sent. Storage may be full or forbidden, and the page must
// work without it.

import { byId } from "./dom.js";

const ALL = "handrail:";
const prefixOf = (user) => `${ALL}${user}:`;
const prefix = () => prefixOf(byId("shell").dataset.user);

// A site may sign its customer out on a page with no widget, so nothing may outlast the tab there.
const storage = () => (window === top ? localStorage : sessionStorage);

export function recall(key, user) {
  try {
    return JSON.parse(storage().getItem((user ? prefixOf(user) : prefix()) + key));
  } catch {
    return null;
  }
}

/** Keeping an empty text or list forgets the key. */
export function keep(key, value) {
  try {
    if (value.length) storage().setItem(prefix() + key, JSON.stringify(value));
    else storage().removeItem(prefix() + key);
  } catch {}
}

export const forgetAll = () => forget((key) => key.startsWith(prefix()));

export const forgetAllBut = (user) =>
  forget((key) => key.startsWith(ALL) && !key.startsWith(prefixOf(user)));

function forget(isUnwanted) {
  try {
    for (const key of Object.keys(storage()).filter(isUnwanted)) storage().removeItem(key);
  } catch {}
}

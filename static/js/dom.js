// Every word on the page comes from a Django template, where it is translated. Scripts only clone
// templates, fill slots with text and choose which parts show.

export const byId = (id) => document.getElementById(id);

export const clone = (id) => byId(id).content.firstElementChild.cloneNode(true);

export const slot = (root, name) => root.querySelector(`[data-slot="${name}"]`);

export function fill(root, texts) {
  for (const [name, text] of Object.entries(texts)) slot(root, name).textContent = text ?? "";
  return root;
}

/** Show the parts whose `data-when` lists this state, and hide the others. */
export function showState(root, state) {
  root.dataset.state = state;
  for (const part of root.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").includes(state);
  }
}

/** Tell htmx partials, through `hx-trigger="NAME from:body"`. */
export const signal = (name) => document.body.dispatchEvent(new Event(name));

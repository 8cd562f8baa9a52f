// What the catalog's pages share: the live preview, unsaved changes, and suggested tool names.

import { byId, showState, signal } from "../../dom.js";

const MOST_SUGGESTIONS = 20;
const editor = byId("editor");

function noteEdit() {
  showState(editor, "changed");
  signal("edited");
}

if (editor) {
  const showAgain = () => showState(editor, editor.dataset.state ?? "saved");
  showAgain();
  editor.addEventListener("input", ({ target }) => target.name && noteEdit());
  // Text may be typed before the scripts are ready, or be put back by the browser after Back.
  window.addEventListener("pageshow", () => {
    if ([...editor.querySelectorAll("textarea")].some((box) => box.value !== box.defaultValue)) noteEdit();
  });
  editor.addEventListener("submit", () => showState(editor, "saved"));
  editor.addEventListener("htmx:afterSwap", showAgain);
  // A browser cannot point at a wrong value that is folded away.
  editor.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  window.addEventListener("beforeunload", (event) => editor.dataset.state === "changed" && event.preventDefault());
}

// A datalist completes a whole value, so each suggestion carries the names typed before it.
function suggest({ target }) {
  if (target.list?.id !== "tool-suggestions") return;
  const [, before, last] = target.value.match(/^(.*,\s*|)(.*)$/);
  const names = target.list.dataset.names.split(" ").filter((name) => name.includes(last.trim()));
  target.list.replaceChildren(...names.slice(0, MOST_SUGGESTIONS).map((name) => new Option("", before + name)));
}
document.addEventListener("input", suggest);
document.addEventListener("focusin", suggest);

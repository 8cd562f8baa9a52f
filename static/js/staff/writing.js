// The staff's message box, which writes either a reply or a private note.

import { post } from "../api.js";
import { Composer } from "../chat/composer.js";
import { Outbox } from "../chat/outbox.js";
import { byId, showState } from "../dom.js";
import { keep, recall } from "../storage.js";
import { onParts, openConversation, refresh } from "./parts.js";

export function startWriting(onSent) {
  const kinds = [...byId("kinds").elements];
  const draftKey = (kind) => `${kind}:${openConversation}`;
  const storedAs = (kind) => `draft:${draftKey(kind)}`;
  const aside = {};
  const draftOf = (kind) => aside[kind] ?? recall(storedAs(kind)) ?? "";
  const setAside = (kind, text) => keep(storedAs(kind), (aside[kind] = text));
  let kind = kinds.find(({ value }) => draftOf(value))?.value ?? kinds[0].value;
  let savingNote = false;

  const composer = new Composer(draftKey(kind), { onSend: () => (kind === "note" ? saveNote() : reply()) });
  // The box starts without the focus, so that the shortcuts work.
  byId("text").blur();

  const outbox = new Outbox(openConversation, {
    onRefused(text, error) {
      // Switching boxes here would turn the rest of a note being typed into a reply.
      if (kind === "reply") composer.restore(text);
      else setAside("reply", [text, draftOf("reply")].filter(Boolean).join("\n\n"));
      composer.showProblem(error.message);
      refresh();
    },
    onSignedOut: () => showState(byId("connection"), "signed-out"),
  });

  /** Each kind has its own draft, so that a half-written note cannot go out as a reply. */
  function choose(wanted) {
    if (wanted !== kind) {
      const [left, taken] = [composer.text, draftOf(wanted)];
      composer.moveTo(draftKey(wanted));
      composer.text = taken;
      setAside(kind, left);
      kind = wanted;
    }
    const radio = kinds.find(({ value }) => value === kind);
    radio.checked = true;
    byId("text").placeholder = radio.dataset.placeholder;
  }

  function reply() {
    composer.showProblem("");
    outbox.add(composer.text);
    composer.text = "";
    onSent();
  }

  // A note has no `client_id` to make a retry safe, so it stays in the box until it is stored.
  async function saveNote() {
    if (savingNote) return;
    savingNote = byId("kinds").disabled = true;
    const text = composer.text;
    try {
      await post(`conversations/${openConversation}/notes/`, { text });
      if (composer.text.startsWith(text)) composer.text = composer.text.slice(text.length);
      composer.showProblem("");
      onSent();
    } catch (error) {
      composer.showProblem(error.message);
    }
    savingNote = byId("kinds").disabled = false;
  }

  for (const radio of kinds) {
    radio.addEventListener("click", () => {
      choose(radio.value);
      byId("text").focus();
    });
  }
  document.body.addEventListener("posted", ({ detail: form }) => {
    if (form.id !== "claim") return;
    composer.showProblem("");
    composer.focus();
  });
  onParts(() => {
    for (const sent of byId("log").querySelectorAll("[data-client-id]")) outbox.remove(sent.dataset.clientId);
  });
  choose(kind);
  outbox.flush();
}

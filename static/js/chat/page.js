// Wires the chat page together.

import { post } from "../api.js";
import { byId, showState, signal } from "../dom.js";
import { keepOpen } from "../socket.js";
import { announce } from "./announcer.js";
import { Composer } from "./composer.js";
import { Handoff } from "./handoff.js";
import { offerMemory } from "./memory.js";
import { Outbox } from "./outbox.js";
import { stayAtEnd } from "./scrolling.js";
import { refreshLists } from "./sidebar.js";
import { Thread } from "./thread.js";
import { readWhileLooking } from "./unread.js";
import { offerSuggestions, startConversation } from "./welcome.js";

const SETTLED = ["succeeded", "failed", "unknown", "rejected"];

const { dataset } = byId("chat");
let conversationId = dataset.conversation;
let outbox, jumpToEnd, noteNews;
let starting = false;

const thread = new Thread({ onChoose: send });
const composer =
  "readOnly" in dataset ? null : new Composer(conversationId, { onSend: sendTyped, onStop: stop });
const handoff = composer && new Handoff({ onAsk: askForPerson, onRelease: release });

offerMemory();
if (conversationId) open();
else offerSuggestions(send);

function open() {
  outbox = new Outbox(conversationId, {
    onRefused(text, error) {
      composer.restore(text);
      report(error);
    },
    onSignedOut: () => showConnection("signed-out"),
  });
  for (const event of JSON.parse(byId("events").textContent)) draw(event);
  showActivity();
  jumpToEnd = stayAtEnd();
  outbox.flush();
  if (composer) noteNews = readWhileLooking(conversationId);
  keepOpen({
    path: () => `/ws/conversations/${conversationId}/?after=${thread.seq}`,
    probe: `conversations/${conversationId}/`,
    onFrame,
    onState: showConnection,
  });
}

function draw(event) {
  if (event.type === "message") outbox.remove(event.data.client_id);
  if (event.type === "mode") handoff?.show(event.data);
  return thread.apply(event);
}

function onFrame(frame) {
  const news = draw(frame);
  showActivity();
  if (news) announce(news);
  noteNews?.(frame);
  if (frame.type === "message" && frame.data.role === "user") refreshLists();
  if (frame.type === "card" && SETTLED.includes(frame.data.state)) signal("card-settled");
}

function showActivity() {
  byId("thinking").hidden = !thread.isThinking;
  composer?.showStop(thread.isBusy);
}

function showConnection(state) {
  showState(byId("connection"), state);
  if (state === "open") outbox.flush();
}

async function sendTyped() {
  const { text } = composer;
  // The text stays in the box until the outbox has it, and more may be typed meanwhile.
  if ((await send(text)) && composer.text.startsWith(text)) {
    composer.text = composer.text.slice(text.length);
  }
}

/** Returns whether the outbox took the message. */
async function send(text) {
  composer.showProblem("");
  if (!conversationId && !(await start())) return false;
  outbox.add(text);
  jumpToEnd();
  composer.focus();
  return true;
}

async function start() {
  if (starting) return false;
  starting = true;
  byId("composer").ariaBusy = "true";
  try {
    conversationId = await startConversation();
  } catch (error) {
    report(error);
    return false;
  } finally {
    starting = false;
    byId("composer").ariaBusy = null;
  }
  composer.moveTo(conversationId);
  open();
  return true;
}

function stop() {
  return request("stop", "nothing_to_stop");
}

async function askForPerson() {
  if (!conversationId && !(await start())) return;
  await changeMode("handoff", "already_handed_off");
}

function release() {
  return changeMode("release", "not_waiting");
}

async function changeMode(action, tooLate) {
  composer.showProblem("");
  composer.focus();
  jumpToEnd();
  await request(action, tooLate);
}

/** `tooLate` is the refusal that needs no words, as the thread shows what came first. */
async function request(action, tooLate) {
  try {
    await post(`conversations/${conversationId}/${action}/`);
  } catch (error) {
    if (error.code !== tooLate) report(error);
  }
}

function report(error) {
  if (error.status === 401) showConnection("signed-out");
  else composer.showProblem(error.message);
}

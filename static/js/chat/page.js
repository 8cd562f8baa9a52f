// Wires the chat page together.

import { post } from "../api.js";
import { byId, showState, signal } from "../dom.js";
import { announce } from "./announcer.js";
import { Composer } from "./composer.js";
import { Outbox } from "./outbox.js";
import { stayAtEnd } from "./scrolling.js";
import { refreshLists } from "./sidebar.js";
import { follow } from "./socket.js";
import { Thread } from "./thread.js";
import { offerTopics, startConversation } from "./welcome.js";

const SETTLED = ["succeeded", "failed", "unknown"];

const { dataset } = byId("chat");
let conversationId = dataset.conversation;
let outbox, jumpToEnd;
let starting = false;

const thread = new Thread();
const composer =
  "readOnly" in dataset ? null : new Composer(conversationId, { onSend: sendTyped, onStop: stop });

if (conversationId) open();
else offerTopics(send);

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
  follow(conversationId, { after: () => thread.seq, onFrame, onState: showConnection });
}

function draw(event) {
  if (event.type === "message") outbox.remove(event.data.client_id);
  return thread.apply(event);
}

function onFrame(frame) {
  const news = draw(frame);
  showActivity();
  if (news) announce(news);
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

async function stop() {
  try {
    await post(`conversations/${conversationId}/stop/`);
  } catch (error) {
    if (error.code !== "nothing_to_stop") report(error);
  }
}

function report(error) {
  if (error.status === 401) showConnection("signed-out");
  else composer.showProblem(error.message);
}

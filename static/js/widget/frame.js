// Wires the widget's frame together.
//
// The chat page is written to show one conversation of one user. So the frame reloads to show
// another, which also leaves nothing of a former user behind, and carries its session across in
// `history.state`: the host cannot read that, and it works where storage is forbidden.

import { byId, showState } from "../dom.js";
import { forgetAllBut, keep, recall } from "../storage.js";
import { clearMissed, countMissedReplies, refreshBadge } from "./badge.js";
import { listenToHost, setup, tellHost } from "./host.js";
import { Session } from "./session.js";
import { stagePage } from "./stage.js";
import { applyTheme, colours } from "./theme.js";

const RECHECK_AFTER_MS = 60_000;
// Nobody has signed out, so what they were typing is kept for them.
const MAY_RETURN = ["unreachable", "expired"];
const ADDRESS = location.href;

// A browser may also restore a frame's history on Back, long after.
const wasReloaded = Date.now() - history.state?.leftAt < 30_000;
const carried = wasReloaded ? history.state : {};
history.replaceState(null, "");

let { generation } = carried;
let isOpen = false;
let stagedUser, isStaged, inDoubt, isLeaving, settledAt;

const session = new Session(carried, {
  isWanted: () => isOpen,
  onDoubt() {
    inDoubt = true;
    showNotice("loading");
  },
  onSettled() {
    inDoubt = false;
    settle();
  },
});

applyTheme(greet);
listenToHost({ onHello: greet, onState });
if (window === top) showNotice("not-embedded");

function greet() {
  const { label } = byId("notice").dataset;
  tellHost("ready", { colours: colours(), position: setup.position, label });
}

function onState(state) {
  if (isLeaving) return;
  const wasOpen = isOpen;
  const known = generation;
  ({ generation } = state);
  setOpen(Boolean(state.open));
  if (known !== generation) {
    if (state.signedOutAt > (known ?? -1)) session.signOut();
    session.check({ doubt: true });
  } else if (isOpen && !wasOpen && !session.current && settledAt) {
    retry();
  } else if (!settledAt || isOpen !== wasOpen) {
    settle();
  }
}

function setOpen(open) {
  const opens = open && !isOpen;
  isOpen = open;
  document.body.toggleAttribute("data-closed", !open);
  if (!opens) return;
  clearMissed();
  document.dispatchEvent(new Event("visibilitychange"));
  focusComposer();
}

// Only if the customer is already in the frame, and not where it would raise a keyboard.
function focusComposer() {
  if (matchMedia("(pointer: coarse)").matches) return;
  requestAnimationFrame(() => document.hasFocus() && byId("text")?.focus());
}

function retry() {
  // A script that failed to load is not fetched again by the same page.
  if (isStaged === false) return reload(carried.conversation);
  showNotice("loading");
  session.check();
}

/** Make the screen fit the session. */
function settle() {
  if (isLeaving || inDoubt) return;
  settledAt = Date.now();
  const user = session.current?.user;
  if (!MAY_RETURN.includes(session.problem)) forgetAllBut(user);
  if (stagedUser && stagedUser !== user) return reload();
  refreshBadge();
  if (!user && !session.problem && isOpen) retry();
  else if (!user) showNotice(session.problem || "loading");
  else if (isStaged) showChat();
  else if (isStaged === false) showNotice("unreachable");
  else if (isOpen && !stagedUser) stage(user);
}

async function stage(user) {
  stagedUser = user;
  const conversation = carried.conversation ?? recall("conversation", user) ?? "";
  const path = `/widget/chat/?${new URLSearchParams({ conversation })}`;
  isStaged = await stagePage(path).then(() => true, () => false);
  if (!isStaged) return settle();
  const remember = () => keep("conversation", byId("chat").dataset.conversation);
  remember();
  new MutationObserver(remember).observe(byId("chat"), { attributeFilter: ["data-conversation"] });
  countMissedReplies(byId("log"));
  settle();
  focusComposer();
}

function showNotice(state) {
  byId("stage").inert = true;
  byId("notice").hidden = false;
  showState(byId("notice"), state);
}

function showChat() {
  byId("stage").inert = false;
  byId("notice").hidden = true;
}

function reload(conversation) {
  isLeaving = true;
  showNotice("loading");
  const { current, problem } = session;
  const state = { current, problem, generation, conversation, leftAt: Date.now() };
  history.replaceState(state, "", ADDRESS);
  location.reload();
}

// The chat's own links lead to pages that need a cookie and may not be framed.
function follow(link) {
  const { pathname } = new URL(link.href);
  const conversation = pathname.match(/^\/conversations\/([^/]+)\/$/)?.[1];
  reload(pathname === "/" ? "new" : conversation);
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-closes-widget]")) tellHost("close");
  if (event.target.closest("[data-retries]")) retry();
  const link = event.target.closest("a[href]:not([target])");
  if (!link) return;
  event.preventDefault();
  follow(link);
});

document.addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Escape" || isComposing || document.querySelector(":popover-open, :modal")) return;
  tellHost("close");
});

// The customer may have signed out in another tab, on a page that has no widget.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && session.current && Date.now() - settledAt > RECHECK_AFTER_MS) session.check();
});

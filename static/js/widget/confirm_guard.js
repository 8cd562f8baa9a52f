// The page around a widget cannot reach into it, but it can hide, shrink, cover or move the frame
// so that a click meant for something else lands on Confirm. So Confirm works only once the card
// has been in plain view for a moment.

import { byId } from "../dom.js";

const IN_VIEW_MS = 600;
const SMALLEST_FRAME = { width: 240, height: 200 };
const MOSTLY = 0.9;

const reviews = new Set();
const reviewAll = () => reviews.forEach((review) => review());
let frameIsClear = false;
let frameWatcher;

/** Call `restart` whenever the card is redrawn, and ask for an `objection` to each press. */
export function guardConfirm(card) {
  const button = card.querySelector("[data-action=approve]");
  if (!button) return undefined;
  let buttonShows = false;
  let timer;

  const buttonWatcher = new IntersectionObserver(
    (entries) => {
      buttonShows = entries.at(-1).intersectionRatio >= MOSTLY;
      review();
    },
    { threshold: MOSTLY },
  );

  function disarm() {
    clearTimeout(timer);
    timer = undefined;
    button.ariaDisabled = "true";
  }

  function review() {
    if (!buttonShows || !frameShows()) return disarm();
    timer ??= setTimeout(() => (button.ariaDisabled = null), IN_VIEW_MS);
  }

  frameWatcher ??= watchFrame();
  return {
    restart(isOpen) {
      disarm();
      if (isOpen) {
        reviews.add(review);
        buttonWatcher.observe(button);
        review();
      } else {
        reviews.delete(review);
        buttonWatcher.disconnect();
      }
    },
    objection({ isTrusted }) {
      if (isTrusted && !button.ariaDisabled) return "";
      return byId(frameShows() ? "card-too-soon" : "card-hidden").content.textContent;
    },
  };
}

const frameShows = () =>
  frameIsClear &&
  !document.hidden &&
  innerWidth >= SMALLEST_FRAME.width &&
  innerHeight >= SMALLEST_FRAME.height;

// The whole frame is watched and not the card, which the chat's own shadows may overlap.
function watchFrame() {
  const watcher = new IntersectionObserver(
    (entries) => {
      // Only Chromium reports `isVisible`: that nothing covers, fades or distorts the element.
      frameIsClear = entries.at(-1).intersectionRatio >= MOSTLY && entries.at(-1).isVisible !== false;
      reviewAll();
    },
    { threshold: MOSTLY, trackVisibility: true, delay: 100 },
  );
  watcher.observe(document.body);
  document.addEventListener("visibilitychange", reviewAll);
  addEventListener("resize", reviewAll);
  return watcher;
}

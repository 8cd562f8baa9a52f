import { byId } from "../dom.js";

const NEAR_PIXELS = 24;

/** Keep the end of the thread in view unless the reader scrolls up. Returns a way to jump there. */
export function stayAtEnd() {
  const scroller = byId("scroller");
  const button = byId("to-latest");
  let following = true;
  let last = {};

  function settle() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const size = `${scrollHeight} ${clientHeight}`;
    // A change of size can also open a gap or move the view, and is not the reader leaving.
    if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS) following = true;
    else if (scrollTop < last.scrollTop && size === last.size) following = false;
    last = { scrollTop, size };
    button.hidden = following;
  }

  function jump() {
    scroller.scrollTop = scroller.scrollHeight;
    settle();
  }

  const observer = new ResizeObserver(() => (following ? jump() : settle()));
  observer.observe(scroller);
  observer.observe(byId("thread"));
  scroller.addEventListener("scroll", settle, { passive: true });
  button.addEventListener("click", () => {
    jump();
    scroller.focus();
  });
  return jump;
}

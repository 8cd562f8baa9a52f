// A sound, and a browser notice for those who ask, when there is someone new to attend to.

import { byId } from "../dom.js";
import { openConversation } from "./parts.js";
import { preference } from "./preferences.js";

const sound = preference("wants-sound");
const notices = preference("wants-notices");
let before, audio;

export function noticeCounts(counts, changed) {
  const risen = before && ["waiting", "unread"].find((name) => counts[name] > before[name]);
  before = counts;
  // Claiming a conversation or returning it also raises a count.
  const inSight = document.hasFocus() && changed.length === 1 && changed[0] === openConversation;
  if (!risen || inSight) return;
  if (sound.checked) chime();
  if (notices.checked && !document.hasFocus()) notify(risen);
}

function chime() {
  audio ??= new AudioContext();
  // Until the page has been touched the clock stands still, and notes would pile up unplayed.
  if (navigator.userActivation?.hasBeenActive === false && audio.state !== "running") return;
  audio.resume();
  [660, 880].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.12;
    const note = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 0.4);
  });
}

function notify(kind) {
  try {
    // The tag makes several open tabs show one notice.
    const notice = new Notification(byId(`alert-${kind}`).content.textContent, { tag: kind });
    notice.onclick = () => focus();
  } catch {
    // Phones allow notices only from a service worker.
  }
}

sound.addEventListener("change", () => sound.checked && chime());

notices.addEventListener("change", async () => {
  if (!notices.checked) return;
  const granted = (await globalThis.Notification?.requestPermission()) === "granted";
  byId("notices-problem").textContent = granted ? "" : notices.dataset.refused;
  if (!granted) notices.click();
});

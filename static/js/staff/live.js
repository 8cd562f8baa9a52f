import { backoff, get } from "../api.js";
import { byId, showState } from "../dom.js";

// The server sends a frame every ten seconds, so a socket that is silent for this long is dead.
const SILENCE_MS = 30_000;
const SHUT_OUT = [401, 403];

/** Hear of changes to the queues for as long as the page is open. */
export function followQueues(onChange) {
  let socket, timer;
  let failures = 0;

  function connectIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  }

  function connect() {
    if (socket) {
      socket.onmessage = socket.onclose = null;
      socket.close();
    }
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/inbox/`);
    socket.onmessage = ({ data }) => take(JSON.parse(data));
    socket.onclose = recover;
    connectIn(SILENCE_MS);
  }

  function take({ type, data }) {
    if (type !== "inbox") return;
    failures = 0;
    connectIn(SILENCE_MS);
    showState(byId("connection"), "open");
    onChange(data);
  }

  async function recover({ target }) {
    // A browser hides the status of a refused handshake, so ask the same question over HTTP.
    const status = await get("inbox/?queue=mine").then(() => 0, (error) => error.status);
    if (target !== socket) return;
    if (SHUT_OUT.includes(status)) showState(byId("connection"), "signed-out");
    else if (failures) showState(byId("connection"), "reconnecting");
    connectIn(backoff(failures++));
  }

  addEventListener("online", connect);
  connect();
}

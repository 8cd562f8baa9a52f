import { backoff, get } from "../api.js";

const ENDINGS = { 401: "signed-out", 404: "gone" };
// A restart or a blip is usually over before a banner would be worth reading.
const QUIET_FAILURES = 1;

/**
 * Follow a conversation for as long as the page is open. Each connection replays from `after()`.
 * `onState` hears "open", "reconnecting", "signed-out" or "gone".
 */
export function follow(conversationId, { after, onFrame, onState }) {
  let socket, timer;
  let failures = 0;

  function connect() {
    clearTimeout(timer);
    if (socket) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
    const origin = location.origin.replace(/^http/, "ws");
    socket = new WebSocket(`${origin}/ws/conversations/${conversationId}/?after=${after()}`);
    socket.onopen = () => {
      failures = 0;
      onState("open");
    };
    socket.onmessage = ({ data }) => onFrame(JSON.parse(data));
    socket.onclose = recover;
  }

  async function recover({ target, code }) {
    const ending = ENDINGS[code - 4000] ?? ENDINGS[await refusal()];
    if (target !== socket) return;
    if (ending) return onState(ending);
    if (failures >= QUIET_FAILURES) onState("reconnecting");
    timer = setTimeout(connect, backoff(failures++));
  }

  // A browser hides the status of a refused handshake, so ask the same question over HTTP.
  const refusal = () => get(`conversations/${conversationId}/`).then(() => 0, (error) => error.status);

  // A socket from before a change of network can look open and be dead.
  addEventListener("online", connect);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && socket.readyState === WebSocket.CLOSED) connect();
  });
  connect();
}

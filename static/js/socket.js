import { backoff, bearer, get } from "./api.js";

const ENDINGS = { 401: "signed-out", 403: "signed-out", 404: "gone" };
// A restart or a blip is usually over before a banner would be worth reading.
const QUIET_FAILURES = 1;

/**
 * Keep a socket at `path()` open for as long as the page is. `probe` is an API path with the same
 * rule of access. `onState` hears "open", "reconnecting", "signed-out" or "gone". A socket that is
 * silent for `silenceMs`, if that is given, is taken for dead.
 */
export function keepOpen({ path, probe, silenceMs, onFrame, onState }) {
  let socket, timer;
  let failures = 0;

  function connectIn(delay) {
    clearTimeout(timer);
    if (delay !== undefined) timer = setTimeout(connect, delay);
  }

  function connect() {
    connectIn(silenceMs);
    if (socket) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
    const protocols = bearer.secret ? ["handrail", `bearer.${bearer.secret}`] : [];
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + path(), protocols);
    socket.onopen = () => {
      failures = 0;
      onState("open");
    };
    socket.onmessage = ({ data }) => {
      connectIn(silenceMs);
      onFrame(JSON.parse(data));
    };
    socket.onclose = recover;
  }

  async function recover({ target, code }) {
    // A widget's session can be renewed, which the probe will try.
    const told = bearer.renew ? undefined : ENDINGS[code - 4000];
    const ending = told ?? ENDINGS[await refusal()];
    if (target !== socket) return;
    if (ending) return onState(ending);
    if (failures >= QUIET_FAILURES) onState("reconnecting");
    connectIn(backoff(failures++));
  }

  // A browser hides the status of a refused handshake, so ask the same question over HTTP.
  const refusal = () => get(probe).then(() => 0, (error) => error.status);

  // A socket from before a change of network can look open and be dead.
  addEventListener("online", connect);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && socket.readyState === WebSocket.CLOSED) connect();
  });
  connect();
}

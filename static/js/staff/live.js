import { byId, showState } from "../dom.js";
import { keepOpen } from "../socket.js";

/** Hear of changes to the queues for as long as the page is open. */
export function followQueues(onChange) {
  keepOpen({
    path: () => "/ws/inbox/",
    probe: "inbox/?queue=mine",
    silenceMs: 30_000, // The server sends a frame every ten seconds.
    onFrame: ({ type, data }) => type === "inbox" && onChange(data),
    onState: (state) => showState(byId("connection"), state),
  });
}

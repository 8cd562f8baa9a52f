// All that the sample shop's own page does about the widget.

import { byId } from "./dom.js";

const REFRESH_MS = 4000;

byId("ask").addEventListener("click", () => Handrail.open());
byId("shopper").addEventListener("submit", () => Handrail.logout());

// The widget tells its host nothing of what was done, so the shop looks at its own records.
async function refreshOrders() {
  if (document.hidden) return;
  const text = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("orders");
  if (fresh && !fresh.isEqualNode(byId("orders"))) byId("orders").replaceWith(fresh);
}

if (byId("orders")) setInterval(refreshOrders, REFRESH_MS);

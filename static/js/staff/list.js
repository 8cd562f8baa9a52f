// The list of conversations: its search, and its place across the loading of each conversation.

import { byId } from "../dom.js";
import { onParts, openConversation } from "./parts.js";

const finder = byId("finder");
const list = byId("rows");
const SCROLL_KEY = "handrail:inbox-scroll";

finder.addEventListener("input", () => {
  finder.elements.page.value = 1;
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(finder))}`);
});

// Changing the queue keeps the search, which is how one looks further for the same thing.
for (const tab of document.querySelectorAll(".tabs a")) {
  tab.addEventListener("click", () => {
    const query = new URLSearchParams(tab.search);
    query.set("search", byId("search").value);
    tab.search = query;
  });
}

onParts(() => {
  const rows = [...list.querySelectorAll(".row")];
  const open = rows.findIndex((row) => row.id === `row-${openConversation}`);
  rows.forEach((row, index) => {
    row.ariaCurrent = index === open ? "page" : null;
    if (Math.abs(index - open) === 1) row.dataset.key = index > open ? "j" : "k";
    else delete row.dataset.key;
  });
});

addEventListener("pagehide", () => sessionStorage.setItem(SCROLL_KEY, list.scrollTop));
const current = list.querySelector("[aria-current]");
if (current) {
  list.scrollTop = sessionStorage.getItem(SCROLL_KEY);
  current.scrollIntoView({ block: "nearest" });
}

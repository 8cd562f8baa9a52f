// Puts the ordinary chat page into the frame. It has to be fetched, as a frame's own request can
// carry no Authorization header.

import { ApiError, bearer, credentials } from "../api.js";
import { byId } from "../dom.js";

const currentPath = () => `/conversations/${byId("chat")?.dataset.conversation}/`;

export async function stagePage(path) {
  const page = await fetchPage(path);
  const sheets = [...page.querySelectorAll("link[rel=stylesheet]")];
  await Promise.all(sheets.map(addSheet));
  byId("stage").replaceChildren(...page.getElementById("staged").children);
  htmx.process(byId("stage"));
  const scripts = [...page.querySelectorAll("script[type=module]")];
  await Promise.all(scripts.map((script) => import(script.getAttribute("src"))));
}

async function fetchPage(path) {
  const ask = () => fetch(path, { headers: credentials(), credentials: "omit" });
  let response = await ask();
  if (response.status === 401 && (await bearer.renew())) response = await ask();
  if (!response.ok) throw new ApiError(response.status);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Before the widget's own sheet, which has the last word.
function addSheet(link) {
  return new Promise((resolve) => {
    link.onload = link.onerror = resolve;
    byId("widget-sheet").before(link);
  });
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.path = `/widget${detail.path}`;
  Object.assign(detail.headers, credentials(), { "HX-Current-URL": currentPath() });
});
document.addEventListener("htmx:responseError", ({ detail }) => {
  if (detail.xhr.status === 401) bearer.renew();
});

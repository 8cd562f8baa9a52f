// Keep the address in step with the search, so that Back and a reload return to it.

document.body.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && detail.elt.role === "search") history.replaceState(null, "", detail.xhr.responseURL);
});

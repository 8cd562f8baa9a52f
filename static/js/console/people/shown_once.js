// This page answered a form. Reloading it must not send that again, and make a second secret.

import { byId } from "../../dom.js";

history.replaceState(null, "", byId("shown-once").dataset.page);
byId("secret").addEventListener("focus", (event) => event.target.select());
byId("secret").focus();

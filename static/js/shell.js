import { byId } from "./dom.js";
import { forgetAll } from "./storage.js";

// The next person at this computer should not find unsent messages.
byId("sign-out").addEventListener("submit", forgetAll);

// Who is chatting. The session's secret lives only in this frame's memory.

import { bearer, requestOnce } from "../api.js";
import { askForToken, hostOrigin, setup, tellHost } from "./host.js";

const RENEW_AFTER = 0.75;
const RETRY_MS = 15_000;
const LONGEST_WAIT_MS = 86_400_000;

export class Session {
  /** `{secret, user, pass, renewAt}`, where only a visitor has a pass. Or null. */
  current = null;
  /** Why there is none, as a state of the frame's notice. Empty for somebody not yet enrolled. */
  problem = "";
  #handlers;
  #queue = Promise.resolve();
  #timer;
  #pass;
  #otherTabs = new BroadcastChannel(`handrail-widget:${setup.key}`);

  constructor(carried, handlers) {
    this.#handlers = handlers;
    this.#hold(carried.current ?? null, carried.problem ?? "");
    this.#pass = this.current?.pass;
    bearer.renew = async () => {
      const { user, secret } = this.current ?? {};
      await this.#inTurn(() => this.current?.secret === secret && this.#ask({ doubt: true }));
      return Boolean(user) && this.current?.user === user;
    };
    this.#otherTabs.onmessage = ({ data: { user, signedOut } }) => {
      if (signedOut) this.signOut({ quietly: true });
      else if (user !== this.current?.user) this.check({ doubt: true, quietly: true });
    };
  }

  /** Ask the site who is there. In `doubt`, no answer ends the session instead of keeping it. */
  check(options = {}) {
    if (options.doubt) this.#handlers.onDoubt();
    return this.#inTurn(() => this.#ask(options));
  }

  signOut({ quietly } = {}) {
    this.#handlers.onDoubt();
    if (!quietly) this.#otherTabs.postMessage({ signedOut: true });
    return this.#inTurn(() => this.#become(null, setup.visitors ? "" : "sign-in", { forget: true }));
  }

  #inTurn(work) {
    const turn = this.#queue.then(work).catch(reportError);
    this.#queue = turn;
    turn.then(() => this.#queue === turn && this.#handlers.onSettled());
    return turn;
  }

  async #ask({ doubt, quietly }) {
    const { token, isFixed, pass, failed } = await askForToken();
    if (failed) return this.#failed(failed, doubt);
    this.#pass = pass ?? this.current?.pass;
    try {
      const mayChat = token || setup.visitors;
      const next = mayChat ? await this.#exchange(token, isFixed || this.#handlers.isWanted()) : null;
      if (isFixed) tellHost("spent", { token });
      if (!quietly) this.#otherTabs.postMessage({ user: next?.user });
      this.#become(next, mayChat ? "" : "sign-in", { forget: Boolean(token) });
    } catch (error) {
      if (error.mayPass) return this.#failed("unreachable", doubt);
      if (error.status === 429) return this.#failed("busy", doubt);
      if (error.code === "sign_in_required") return this.#become(null, "sign-in");
      tellHost("problem", { message: error.message });
      this.#become(null, "refused");
    }
  }

  async #exchange(token, enrol) {
    if (!token && !this.#pass && !enrol) return null;
    const given = { token, enrol, origin: hostOrigin(), visitor_pass: token ? null : this.#pass };
    const { session } = await requestOnce("POST", `widget/sites/${setup.key}/session/`, given);
    if (!session) return null;
    const { secret, user, visitor_pass: pass, expires_in: seconds } = session;
    return { secret, user, pass, renewAt: Date.now() + seconds * 1000 * RENEW_AFTER };
  }

  #failed(problem, doubt) {
    if (doubt || !this.current) return this.#become(null, problem);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), RETRY_MS);
  }

  /** With `forget`, the visitor who used this browser is signed out too. */
  #become(next, problem, { forget } = {}) {
    if (this.current && this.current.secret !== next?.secret) end(this.current.secret);
    if (forget && this.#pass) end(this.#pass);
    if (forget || next?.pass) {
      this.#pass = next?.pass;
      tellHost("visitor", { pass: this.#pass });
    }
    this.#hold(next, problem);
  }

  #hold(current, problem) {
    Object.assign(this, { current, problem });
    bearer.secret = current?.secret ?? null;
    clearTimeout(this.#timer);
    if (!current) return;
    const wait = Math.min(current.renewAt - Date.now(), LONGEST_WAIT_MS);
    this.#timer = setTimeout(() => this.check(), wait);
  }
}

// The host may be leaving the page, as it does after a sign-out.
function end(secret) {
  requestOnce("POST", "widget/logout/", {}, { secret, keepalive: true }).catch(() => {});
}

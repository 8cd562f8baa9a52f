import { byId } from "./dom.js";

const TIMEOUT_MS = 20_000;

export class ApiError extends Error {
  /** `status` is 0 when no answer came from the API itself. */
  constructor(status, { code, message } = {}) {
    super(message ?? byId("unreachable").content.textContent);
    this.status = status;
    this.code = code;
  }

  get mayPass() {
    return this.status === 0 || this.status >= 500;
  }
}

/**
 * Inside another site there are no cookies. The widget puts its session's `secret` here, and a
 * function that tries to `renew` it and resolves to whether the same user is still signed in.
 */
export const bearer = { secret: null, renew: null };

export const get = (path) => request("GET", path);

export const post = (path, body = {}) => request("POST", path, body);

/** What says who is asking, and in which language the widget is shown. */
export function credentials(secret = bearer.secret) {
  if (!bearer.renew) return { "X-CSRFToken": csrfToken() };
  const language = { "Accept-Language": document.documentElement.lang };
  return secret ? { ...language, Authorization: `Bearer ${secret}` } : language;
}

/** How long to wait after this many failures in a row, spread so that clients do not stampede. */
export const backoff = (failures) => Math.min(500 * 2 ** failures, 10_000) * (1 - Math.random() / 2);

async function request(method, path, given) {
  try {
    return await requestOnce(method, path, given);
  } catch (error) {
    if (error.status !== 401 || !(await bearer.renew?.())) throw error;
    return requestOnce(method, path, given);
  }
}

export async function requestOnce(method, path, given, { secret, keepalive } = {}) {
  let response, body;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method,
      headers: { ...credentials(secret), ...(given && { "Content-Type": "application/json" }) },
      body: given && JSON.stringify(given),
      credentials: bearer.renew ? "omit" : "same-origin",
      keepalive,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    body = await response.json();
  } catch {
    // A proxy's own refusal is not JSON, and asking again would not change it.
    throw new ApiError(response?.status >= 400 ? response.status : 0);
  }
  if (!response.ok) throw new ApiError(response.status, body);
  return body;
}

// Read each time, because signing in from another tab replaces it.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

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

export const get = (path) => request(path, {});

export const post = (path, body = {}) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: JSON.stringify(body),
  });

/** How long to wait after this many failures in a row, spread so that clients do not stampede. */
export const backoff = (failures) => Math.min(500 * 2 ** failures, 10_000) * (1 - Math.random() / 2);

async function request(path, options) {
  let response, body;
  try {
    response = await fetch(`/api/v1/${path}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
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

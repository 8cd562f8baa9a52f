// The one script that a site loads: a launcher and a frame. It runs in the site's page, so it is
// told nothing of the chat but a count of unread messages, and nothing it sends can decide a card.

(() => {
  const script = document.currentScript;
  const { site, token, tokenUrl, language, scheme, position } = script.dataset;
  if (window.Handrail) return;
  if (!site) return console.error("Handrail: the script tag needs data-site.");

  const home = new URL(script.src).origin;
  const OPEN_KEY = `handrail-open:${site}`;
  const PASS_KEY = `handrail-visitor:${site}`;
  const TIMEOUT_MS = 10_000;
  const PHONE = "(max-width: 520px), (max-height: 440px)";

  const STYLES = `
    :host { all: initial !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    .widget { position: fixed; z-index: 2147483647; inset: auto 20px 20px auto; display: block;
      margin: 0; padding: 0; border: 0; overflow: visible; background: none; }
    .widget[data-position=left] { inset: auto auto 20px 20px; }
    button { position: relative; display: grid; place-items: center; width: 56px; height: 56px;
      padding: 0; border: 0; border-radius: 50%; background: var(--accent); color: var(--on-accent);
      box-shadow: 0 4px 16px rgb(0 0 0 / 25%); cursor: pointer; }
    button:hover { background: var(--accent-hover); }
    button:focus-visible { outline: 2px solid #000; outline-offset: 2px; box-shadow: 0 0 0 6px #fff; }
    svg { width: 26px; height: 26px; fill: none; stroke: currentColor; stroke-width: 1.4;
      stroke-linecap: round; stroke-linejoin: round; }
    .count { position: absolute; top: -4px; right: -4px; min-width: 22px; padding: 0 5px;
      border: 2px solid #fff; border-radius: 11px; background: #c4271d; color: #fff;
      font: 600 12px/18px system-ui, sans-serif; }
    .news { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
    iframe { position: fixed; z-index: 1; right: 20px; bottom: 88px; width: 400px;
      height: min(700px, 100% - 108px); border: 1px solid rgb(128 128 140 / 30%);
      border-radius: 16px; box-shadow: 0 12px 48px rgb(0 0 0 / 22%); }
    [data-position=left] iframe { right: auto; left: 20px; }
    @media ${PHONE} {
      .widget.widget iframe { inset: 0; width: 100%; height: 100%; border: 0; border-radius: 0; }
      button[aria-expanded=true] { display: none; }
    }
    @media print { .widget { display: none; } }`;
  const ICONS = { closed: "M2.5 3h11v8H7l-3 2.5V11H2.5z", open: "m4 6 4 4 4-4" };

  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const query = new URLSearchParams(Object.entries({ language, scheme }).filter(([, set]) => set));
  const holder = create("handrail-widget");
  const widget = create("div", { className: "widget", hidden: true, popover: "manual" });
  const launcher = create("button", { type: "button" });
  const count = create("span", { className: "count", hidden: true, ariaHidden: "true" });
  const news = create("span", { className: "news", role: "status" });
  const frame = create("iframe", { src: `${home}/widget/${encodeURIComponent(site)}/?${query}` });
  const icon = svg("path");

  // On a phone the chat would hide the page that the customer has just gone to.
  const wasOpen = Boolean(recall("sessionStorage", OPEN_KEY)) && !matchMedia(PHONE).matches;
  // A new `generation` tells the frame that the customer may have changed.
  const state = { open: wasOpen, generation: 0, signedOutAt: -1 };
  let source = token || (tokenUrl && fetchToken);
  let title, unanswered;
  let unread = { count: 0, label: "" };

  const send = (type, data) => frame.contentWindow?.postMessage({ type, ...data }, home);

  async function fetchToken() {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(tokenUrl, { cache: "no-store", redirect: "manual", signal });
    // A redirect is how most sites say "sign in first".
    if (response.type === "opaqueredirect" || [401, 403].includes(response.status)) return null;
    if (!response.ok) throw new Error(`${tokenUrl} answered ${response.status}.`);
    const text = (await response.text()).trim();
    const body = /^[{"]|^null$/.test(text) ? JSON.parse(text) : text;
    return typeof body === "string" ? body : body?.token;
  }

  async function vouch({ id }) {
    const { generation } = state;
    const isFixed = Boolean(source) && typeof source !== "function";
    let answer;
    try {
      const given = isFixed ? source : await (source || (() => null))();
      answer = { token: given ? String(given) : null, isFixed, pass: recall("localStorage", PASS_KEY) };
    } catch (error) {
      if (error) console.error("Handrail: no token could be had.", error);
      answer = { failed: error ? "unreachable" : "expired" };
    }
    if (generation !== state.generation) return vouch({ id });
    send("token", { id, ...answer });
  }

  function draw() {
    frame.hidden = !state.open;
    icon.setAttribute("d", state.open ? ICONS.open : ICONS.closed);
    launcher.ariaExpanded = state.open;
    // Full screen, it hides the page from a screen reader too.
    const fills = state.open && matchMedia(PHONE).matches;
    Object.assign(widget, { role: fills ? "dialog" : "region", ariaModal: fills || null, ariaLabel: title });
    count.hidden = state.open || !unread.count;
    count.textContent = unread.count > 9 ? "9+" : unread.count;
    const label = count.hidden ? "" : unread.label;
    if (news.textContent !== label) news.textContent = label;
    if (title) launcher.ariaLabel = label ? `${title}, ${label}` : title;
  }

  function setOpen(open) {
    const hadFocus = document.activeElement === holder;
    state.open = open;
    keep("sessionStorage", OPEN_KEY, open);
    draw();
    if (title) send("state", state);
    if (open) raise();
    if (open) frame.focus();
    else if (hadFocus) launcher.focus();
  }

  function recall(storage, key) {
    try {
      return window[storage].getItem(key);
    } catch {
      return null;
    }
  }

  function keep(storage, key, value) {
    try {
      if (value) window[storage].setItem(key, value);
      else window[storage].removeItem(key);
    } catch {}
  }

  // Into the top layer, above the page's own banners: Confirm does not work under one.
  function raise() {
    if (!title || !widget.togglePopover) return;
    widget.togglePopover(false);
    widget.togglePopover(true);
  }

  function identify(given = tokenUrl && fetchToken) {
    source = given;
    state.generation += 1;
    if (title) send("state", state);
  }

  const HANDLERS = {
    ready(data) {
      const isFirst = !title;
      clearTimeout(unanswered);
      title = frame.title = data.label;
      widget.dataset.position = position ?? data.position;
      for (const [name, colour] of Object.entries(data.colours)) widget.style.setProperty(name, colour);
      widget.hidden = false;
      if (isFirst) raise();
      draw();
      send("state", state);
    },
    unread(data) {
      unread = data;
      draw();
      dispatchEvent(new CustomEvent("handrail:unread", { detail: { count: data.count } }));
    },
    vouch,
    // A fixed token is soon out of date, and says nothing of who is signed in by then.
    spent: (used) => used.token === source && (source = () => Promise.reject()),
    visitor: ({ pass }) => keep("localStorage", PASS_KEY, pass),
    close: () => setOpen(false),
    problem: ({ message }) => console.error(`Handrail: ${message}`),
  };

  addEventListener("message", ({ source: sender, origin, data }) => {
    if (sender !== frame.contentWindow || origin !== home) return;
    if (Object.hasOwn(HANDLERS, data.type)) HANDLERS[data.type](data);
  });
  frame.addEventListener("load", () => {
    const advice = `Check data-site, and that ${location.origin} is one of the site's origins.`;
    unanswered = setTimeout(() => console.error(`Handrail: the chat did not load. ${advice}`), 3000);
    send("hello");
  });
  // Back and Forward restore a page as it was, perhaps from before a sign-out.
  addEventListener("pageshow", ({ persisted }) => persisted && identify(source));
  matchMedia(PHONE).addEventListener("change", draw);
  launcher.addEventListener("click", () => setOpen(!state.open));

  const root = holder.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet(); // Unlike a style element, this needs nothing of the site's CSP.
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  const picture = launcher.appendChild(svg("svg"));
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.append(icon);
  launcher.append(count);
  widget.append(launcher, frame, news);
  root.append(widget);
  draw();
  if (document.body) document.body.append(holder);
  else addEventListener("DOMContentLoaded", () => document.body.append(holder));

  window.Handrail = Object.freeze({
    open: () => setOpen(true),
    close: () => setOpen(false),
    identify,
    logout() {
      keep("localStorage", PASS_KEY, null);
      state.signedOutAt = state.generation + 1;
      identify(null);
    },
  });
  dispatchEvent(new Event("handrail:loaded"));
})();

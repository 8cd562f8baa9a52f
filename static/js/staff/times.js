// Times are worded here, in the reader's zone, so that a part does not change just by ageing.

import { onParts } from "./parts.js";

const language = document.documentElement.lang;
const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto", style: "short" });
const exact = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "medium" });
const dated = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
const thisYear = new Intl.DateTimeFormat(language, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const clock = new Intl.DateTimeFormat(language, { timeStyle: "short" });
const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60]];

function fromNow(date) {
  const seconds = (date - Date.now()) / 1000;
  const found = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return found ? [Math.round(seconds / found[1]), found[0]] : [0, "second"];
}

const FORMATS = {
  exact: exact.format,
  clock(date) {
    const now = new Date();
    if (date.toDateString() === now.toDateString()) return clock.format(date);
    return (date.getFullYear() === now.getFullYear() ? thisYear : dated).format(date);
  },
  relative: (date) => relative.format(...fromNow(date)),
  span(date) {
    const [amount, unit] = fromNow(date);
    const inUnits = (count, unit) => count.toLocaleString(language, { style: "unit", unit });
    return amount ? inUnits(Math.abs(amount), unit) : `< ${inUnits(1, "minute")}`;
  },
};

function showTimes() {
  for (const time of document.querySelectorAll("time[data-format]")) {
    const date = new Date(time.dateTime);
    const text = FORMATS[time.dataset.format](date);
    if (time.textContent !== text) time.textContent = text;
    time.title ||= exact.format(date);
  }
}

onParts(showTimes);
setInterval(showTimes, 20_000);

// The timeline: the chosen step is marked, kept in the address and moved by the arrow keys.

import { byId } from "../../dom.js";

const steps = [...document.querySelectorAll("#steps a")];
const isStacked = () => byId("step").offsetLeft < byId("steps").offsetLeft + byId("steps").offsetWidth;

byId("steps")?.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (!detail.successful) return;
  for (const step of steps) step.ariaCurrent = step === target ? "step" : null;
  history.replaceState(null, "", target.href);
  if (isStacked() || byId("step").getBoundingClientRect().top < 0) byId("step").scrollIntoView();
});

byId("steps")?.addEventListener("keydown", (event) => {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const step = move && steps[steps.indexOf(event.target) + move];
  if (!step) return;
  event.preventDefault();
  step.focus();
  if (!isStacked()) step.click();
});

import { setup } from "./host.js";

const asked = new URLSearchParams(location.search).get("scheme");
const chosen = ["auto", "light", "dark"].includes(asked) ? asked : setup.scheme;
const device = matchMedia("(prefers-color-scheme: dark)");

/** Apply the site's scheme and accent, and call `onChange` when the device's scheme changes. */
export function applyTheme(onChange) {
  if (chosen !== "auto") forceScheme();
  paint();
  device.addEventListener("change", () => {
    paint();
    onChange();
  });
}

export const colours = () =>
  setup.palettes[chosen === "auto" ? (device.matches ? "dark" : "light") : chosen];

function paint() {
  for (const [name, colour] of Object.entries(colours())) {
    document.documentElement.style.setProperty(name, colour);
  }
}

function forceScheme() {
  document.documentElement.style.colorScheme = chosen;
  for (const { media } of [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules])) {
    if (media?.mediaText === device.media) media.mediaText = chosen === "dark" ? "all" : "not all";
  }
}

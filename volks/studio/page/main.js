// Chooses the view from the address. A view is an async function of ({signal}, ...parts) that returns its elements.

import { fill, h } from "./dom.js";
import { empty, problem } from "./parts/widgets.js";
import { hasOtherToken, hasToken, takeToken, token, useSharedToken } from "./token.js";
import { composeView } from "./views/compose.js";
import { healthView } from "./views/health.js";
import { runView } from "./views/run.js";
import { runsView } from "./views/runs.js";

const ROUTES = [
  [/^#\/runs\/([\w-]+)(?:\/(\w+))?$/, runView, "#/runs"],
  [/^#\/runs$/, runsView, "#/runs"],
  [/^#\/health$/, healthView, "#/health"],
  [/^/, composeView, "#/"],
];
const THEME = "volks-theme";
const main = document.querySelector("main");
let visit;

function lockedView() {
  const why = token() ? "That link is from an earlier start of Studio. " : "";
  const advice = "Open the link that `volks studio` printed in your terminal. It leads back to where you were.";
  const other = hasOtherToken() && h("button", { onclick: useSharedToken }, "Try the link that last worked");
  return empty("Studio needs its token", why + advice, other);
}

async function route(event) {
  takeToken(event?.oldURL);
  const arrived = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const [pattern, view, section] = ROUTES.find(([pattern]) => pattern.test(location.hash));
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Volks Studio`;
  }
  document.getElementById("offline").hidden = true;
  const failed = (error) => h("div.stack", problem(error), h("p", h("a.button", { href: "#/runs" }, "See the runs")));
  const content = hasToken()
    ? await view({ signal }, ...location.hash.match(pattern).slice(1)).catch(failed)
    : lockedView();
  if (signal.aborted) return;
  fill(main, content);
  scrollTo(0, 0);
  (main.querySelector("[data-first]") ?? (arrived ? null : main))?.focus({ preventScroll: true });
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (root.dataset.theme = dark ? "light" : "dark"));
}

if (localStorage.getItem(THEME)) document.documentElement.dataset.theme = localStorage.getItem(THEME);
document.getElementById("theme").addEventListener("click", switchTheme);
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", route);
addEventListener("tokenchange", route);
route();

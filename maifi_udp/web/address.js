// The report's address says what it shows: #stage=NAME&bot=NAME&replay=KEY&beside=NAME.
// Each entry of the history also keeps the reader's place there, for Back and for a reload.
import { element, named } from "maifi/dom.js";

const SAVE_MS = 400; // Browsers limit how often the history may be written.

let page = null;
let saving = null;

export const wanted = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

// It keeps the stage, unless it names another.
export const address = (fields) =>
  `#${new URLSearchParams(Object.entries({ stage: wanted("stage"), ...fields }).filter(([, value]) => value))}`;

export const link = (fields, text, attributes) => element("a", { href: address(fields), ...attributes }, ...named(text));

// `arrive` is given what `placeNow` last said of that entry, or null on a first visit.
export function followTheAddress(arrive, placeNow) {
  page = { arrive, placeNow };
  history.scrollRestoration = "manual";
  addEventListener("scroll", notePlace);
  addEventListener("popstate", () => (forgetToSave(), arrive(history.state)));
  // A browser would do nothing for a link to the address that it already has.
  addEventListener("click", (event) => {
    const target = event.target.closest?.('a[href^="#"]');
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(target.getAttribute("href"));
  });
  arrive(history.state);
}

export function go(hash, place = null) {
  save();
  const url = new URL(hash, location.href);
  history[url.hash === location.hash ? "replaceState" : "pushState"](place, "", url);
  page.arrive(place);
}

export function notePlace() {
  saving ??= setTimeout(save, SAVE_MS);
}

function save() {
  forgetToSave();
  history.replaceState(page.placeNow(), "");
}

function forgetToSave() {
  clearTimeout(saving);
  saving = null;
}

// The address decides the view: #live, #follow/17 or #play.
import { byId } from "maifi/dom.js";
import { stopWatching, watch } from "maifi/live.js";
import { startPlaying } from "maifi/play.js";

function route() {
  const [view, label] = location.hash.slice(1).split("/");
  const playing = view === "play";
  for (const [name, isShown] of [["live", !playing], ["play", playing]]) {
    byId(name).hidden = !isShown;
    byId(`${name}-link`).setAttribute("aria-current", isShown);
  }
  stopWatching();
  if (playing) startPlaying();
  else watch(view === "follow" ? Number(label) || null : null);
}

addEventListener("hashchange", route);
route();

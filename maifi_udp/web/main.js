// The address decides the view: #live, #follow/17/SERVER or #play.
import { withCopyButton } from "maifi/copy.js";
import { byId } from "maifi/dom.js";
import { stopWatching, watch } from "maifi/live.js";
import { startPlaying } from "maifi/play.js";

let wallTop = 0; // A browser cannot scroll back to a view that is still hidden.

function route() {
  if (byId("everyone").offsetParent) wallTop = scrollY;
  const [view, label, server] = location.hash.slice(1).split("/");
  const playing = view === "play";
  for (const [name, isShown] of [["live", !playing], ["play", playing]]) {
    byId(name).hidden = !isShown;
    byId(`${name}-link`).setAttribute("aria-current", isShown);
  }
  stopWatching();
  if (playing) startPlaying();
  else watch(view === "follow" ? Number(label) || null : null, server || undefined);
  scrollTo(0, byId("everyone").offsetParent ? wallTop : 0);
}

history.scrollRestoration = "manual";
withCopyButton(byId("start-command"));
addEventListener("hashchange", route);
route();

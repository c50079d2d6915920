// The wall of boards, or one of them. It asks the server for a snapshot a few times a second.
import { byId, count, counted, element, percent, pause } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { followLink, isIdle, tally, Tile } from "maifi/tile.js";
import { NO_ANSWER, showTrouble } from "maifi/trouble.js";
import { liveTiles, updateWall } from "maifi/wall.js";

const PACE_SECONDS = 3;
const REFRESH_MS = 250;
const RETRY_MS = 1000;
const ANSWER_MS = 3000;

let identity = null;
let followedTile = null;
let watching = null;

// `server` is the identity of the one whose label `followed` is, if the address says.
export async function watch(followed, server) {
  const visit = (watching = Symbol());
  const address = location.hash;
  const totals = [];
  for (const [id, isShown] of Object.entries({ following: followed, everyone: !followed })) {
    byId(id).hidden = !isShown;
  }
  byId("gone").textContent = "";
  while (watching === visit) {
    const labels = followed ? [followed] : liveTiles().map(({ label }) => label);
    const snapshot = document.hidden ? undefined : await fetchSnapshot(labels);
    if (watching !== visit) return;
    showTrouble(snapshot === null ? NO_ANSWER : "");
    byId("live").classList.toggle("stale", snapshot === null);
    if (snapshot && followed && !server) {
      server = snapshot.wall.identity;
      completeAddress(address, followLink(followed, server));
    }
    if (snapshot && followed) showFollowed(snapshot, followed, server);
    else if (snapshot) showWall(snapshot, totals);
    // A new tile has no board until the next snapshot.
    const isWaiting = snapshot && !followed && liveTiles().some((tile) => !tile.session);
    await pause(snapshot === null ? RETRY_MS : isWaiting ? 0 : REFRESH_MS);
  }
}

export function stopWatching() {
  watching = null;
  showTrouble("");
  followedTile?.remove();
  followedTile = null;
}

async function fetchSnapshot(labels) {
  try {
    const reply = await fetch(`watch/wall?boards=${labels}`, { signal: AbortSignal.timeout(ANSWER_MS) });
    return reply.ok ? await reply.json() : null;
  } catch {
    return null;
  }
}

// The reader may have just left: a browser changes the address a moment before it tells the page.
function completeAddress(typed, complete) {
  if (location.hash === typed) history.replaceState(null, "", complete);
}

function showFollowed({ wall, boards: [session] }, label, server) {
  const ending = server !== wall.identity ? "The server has restarted, so this session has ended." : session ? "" : "There is no such session now.";
  byId("gone").textContent = ending;
  if (ending) return followedTile?.end();
  if (!followedTile) byId("following").append((followedTile = new Tile(label, server, true)).card);
  followedTile.show(session);
}

function showWall({ wall, boards, command }, totals) {
  if (identity !== wall.identity) totals.length = 0;
  identity = wall.identity;
  showFigures(wall, totals);
  showOthers(updateWall(boards, wall), wall);
  showHint(wall, command);
}

function showOthers(others, { sessions }) {
  const unlisted = sessions - liveTiles().length - others.length;
  const link = (session) => {
    const href = followLink(session.label, identity);
    return element("a", { href, "data-key": href }, element("b", {}, `#${session.label}`), ` ${tally(session)}`);
  };
  byId("others").hidden = !others.length;
  fill("other-links", ...others.sort((a, b) => a.label - b.label).map(link));
  fill("unlisted", unlisted > 0 ? `And ${counted(unlisted, "more session")}. Add #follow/NUMBER to the address to see any.` : "");
}

function showFigures({ time, won, lost, sessions }, totals) {
  const games = won + lost;
  if (time < totals[0]?.time || games < totals[0]?.games) totals.length = 0;
  totals.push({ time, games });
  while (time - totals[0].time > PACE_SECONDS) totals.shift();
  const pace = time > totals[0].time ? (games - totals[0].games) / (time - totals[0].time) : 0;
  fill("pace", pace > 0 && pace < 10 ? pace.toFixed(1) : count(pace));
  fill("win-rate", games ? percent(won / games) : "–");
  fill("finished", count(games));
  fill("sessions", count(sessions));
}

function showHint({ roster, won, lost, port }, command) {
  const host = location.hostname === "127.0.0.1" ? "" : ` --host ${location.hostname.replace(/[[\]]/g, "")}`;
  fill("start-command", `${command} play --bot exact --show${host} --port ${port}`);
  const playing = roster.filter((session) => !session.by_hand && !isIdle(session)).length;
  fill("wall-heading", playing ? "Playing now" : won + lost || byId("wall").children.length ? "No bot is playing now" : "No games yet");
}

// The wall of boards, or one of them. It asks the server for a snapshot a few times a second.
import { byId, count, counted, element, percent, pause } from "maifi/dom.js";
import { patch } from "maifi/patch.js";
import { isIdle, tally, Tile } from "maifi/tile.js";

const WALL_BOARDS = 12;
const PACE_SECONDS = 3;
const REFRESH_MS = 250;
const RETRY_MS = 1000;
const ANSWER_MS = 3000;

// The wall's tiles outlive a visit to another view, so that Back finds each in its place.
let tiles = [];
let identity = null;
let followedTile = null;
let watching = null;

export async function watch(followed) {
  const visit = (watching = Symbol());
  const totals = [];
  for (const [id, isShown] of Object.entries({ following: followed, figures: !followed, everyone: !followed })) {
    byId(id).hidden = !isShown;
  }
  byId("gone").textContent = "";
  while (watching === visit) {
    const labels = followed ? [followed] : tiles.map(({ label }) => label);
    const snapshot = document.hidden ? undefined : await fetchSnapshot(labels);
    if (watching !== visit) return;
    byId("connection").textContent = snapshot === null ? "No connection to the server; trying again" : "";
    if (snapshot && followed) showFollowed(snapshot);
    else if (snapshot) showWall(snapshot, totals);
    // A new tile has no board until the next snapshot.
    const isWaiting = snapshot && !followed && tiles.some((tile) => !tile.session);
    await pause(snapshot === null ? RETRY_MS : isWaiting ? 0 : REFRESH_MS);
  }
}

export function stopWatching() {
  watching = null;
  byId("connection").textContent = "";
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

function showFollowed({ wall, boards: [session] }) {
  // Labels start over when a server does. The history entry remembers which server this was.
  if (!history.state) history.replaceState({ identity: wall.identity }, "");
  const isSameServer = history.state.identity === wall.identity;
  const ending = !isSameServer ? "The server has restarted, so this session has ended." : session ? "" : "There is no such session now.";
  byId("gone").textContent = ending;
  if (ending) return;
  if (!followedTile) byId("following").append((followedTile = new Tile(session.label, true)).card);
  followedTile.show(session);
}

function showWall({ wall, boards, command }, totals) {
  if (identity !== wall.identity) totals.length = 0;
  tiles = tiles.filter((tile, index) => {
    const session = identity === wall.identity && boards[index];
    if (session) tile.show(session);
    else tile.remove();
    return session;
  });
  identity = wall.identity;
  showFigures(wall, totals);
  showOthers(seat(wall.roster), wall);
  showHint(wall, command);
}

// A tile keeps its place until its session is gone, or is idle while another plays unseen.
// Returns the sessions that are left without one.
function seat(roster) {
  const unseated = roster.filter(({ label }) => !tiles.some((tile) => tile.label === label));
  const left = [];
  for (const session of unseated.sort((a, b) => isIdle(a) - isIdle(b) || a.label - b.label)) {
    const idlePlace = isIdle(session) ? -1 : tiles.findIndex((tile) => tile.session && isIdle(tile.session));
    if (tiles.length < WALL_BOARDS) {
      tiles.push(new Tile(session.label, false));
      byId("wall").append(tiles.at(-1).card);
    } else if (idlePlace >= 0) {
      const [old] = tiles.splice(idlePlace, 1, new Tile(session.label, false));
      old.card.after(tiles[idlePlace].card);
      old.remove();
    } else left.push(session);
  }
  return left;
}

function showOthers(others, { sessions }) {
  const unlisted = sessions - tiles.length - others.length;
  const link = (session) =>
    element("a", { href: `#follow/${session.label}`, "data-key": session.label }, element("b", {}, `#${session.label}`), ` ${tally(session)}`);
  byId("others").hidden = !others.length;
  patch(byId("other-links"), ...others.sort((a, b) => a.label - b.label).map(link));
  patch(byId("unlisted"), unlisted > 0 ? `And ${counted(unlisted, "more session")}. Add #follow/NUMBER to the address to see any.` : "");
}

function showFigures({ time, won, lost, sessions }, totals) {
  const games = won + lost;
  if (time < totals[0]?.time || games < totals[0]?.games) totals.length = 0;
  totals.push({ time, games });
  while (time - totals[0].time > PACE_SECONDS) totals.shift();
  const pace = time > totals[0].time ? (games - totals[0].games) / (time - totals[0].time) : 0;
  patch(byId("pace"), pace > 0 && pace < 10 ? pace.toFixed(1) : count(pace));
  patch(byId("win-rate"), games ? percent(won / games) : "–");
  patch(byId("finished"), count(games));
  patch(byId("sessions"), count(sessions));
}

function showHint({ roster, won, lost, port }, command) {
  const host = location.hostname === "127.0.0.1" ? "" : ` --host ${location.hostname.replace(/[[\]]/g, "")}`;
  patch(byId("start-command"), `${command} play --bot exact --show${host} --port ${port}`);
  patch(byId("empty-heading"), won + lost || roster.length ? "No bot is playing now" : "No games yet");
  byId("empty").hidden = roster.some((session) => !session.by_hand && !isIdle(session));
}

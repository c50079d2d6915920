// The audience's page of a match: the lobby, then each round as a replay, and at last the result.
import { byId, capitalised, counted, element, paragraphs, pause } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { table } from "maifi/table.js";
import { Theatre } from "maifi/theatre.js";
import { NO_ANSWER, showTrouble } from "maifi/trouble.js";

// A replay takes this share of the pause, within limits. The rest is for reading the table.
const SHARE_OF_THE_PAUSE = 0.65;
const [SHORTEST_SECONDS, LONGEST_SECONDS] = [3, 12];
const MS_FOR_THE_TABLE = 1500;
const RETRY_MS = 1000;
const ROOM_FOR_THE_ORDER = 2.2; // Lines of text.
const MOST_ROWS_IN_FULL_SIZE = 10;
const stacked = matchMedia("(max-width: 1100px)");

const theatre = new Theatre(byId("theatre-of-rounds"), (lanes) => {
  const line = 1.5 * parseFloat(getComputedStyle(lanes).fontSize);
  // Where the table is below the boards, its top rows should show too.
  return (innerHeight - lanes.getBoundingClientRect().top - scrollY - ROOM_FOR_THE_ORDER * line) * (stacked.matches ? 0.7 : 1);
});
let state = null;
// The latest round that has been replayed, and one that the viewer has asked for.
let seen = 0;
let chosen = null;
let isShowing = false;

function onState(fresh) {
  if (state && state.match !== fresh.match) return location.reload();
  const isFirst = !state;
  state = fresh;
  showTrouble("");
  fill("rules", capitalised(state.about));
  byId("lobby").hidden = !state.lobby;
  byId("arena").hidden = Boolean(state.lobby) || !seen;
  if (state.lobby) showLobby();
  else if (isFirst && state.result) showResult(); // A latecomer need not sit through a round first.
  showRounds();
}

function showLobby() {
  const { lobby, played, has_begun } = state;
  const row = ({ name, is_ready, is_remote, lag }) => [
    name,
    [name, element("span", { class: is_ready ? "here" : "quiet" }, is_ready ? "ready" : "not here yet"), is_remote ? (lag ?? (is_ready ? "measuring" : "")) : "runs here"],
  ];
  const absent = lobby.filter(({ is_ready }) => !is_ready).length;
  fill("title", has_begun ? `Round ${played + 1} is being played` : played ? "The match is about to go on" : "Minesweeper match");
  fill("entrants", ...table(["bot", "status", "lag"], lobby.map(row)));
  byId("entrants").classList.toggle("crowded", lobby.length > MOST_ROWS_IN_FULL_SIZE);
  fill("waiting", has_begun || !absent ? "" : `Waiting for ${counted(absent, "more bot")}, or for the organiser to start.`);
  const isLocal = /^(localhost|127\.|\[::1\]|0\.0\.0\.0|\[::\])/.test(location.hostname);
  const host = (isLocal && state.hosts[0]) || location.hostname.replace(/[[\]]/g, "");
  fill("variables", `MAIFI_HOST=${host}\nMAIFI_PORT=${state.port}\nMAIFI_SESSION=<your secret>`);
}

// A page that has fallen behind skips to the latest round, whose table has all the earlier ones.
async function showRounds() {
  if (isShowing) return;
  isShowing = true;
  while (!state.lobby && (chosen || seen < state.played)) {
    const number = chosen ?? state.played;
    const round = await fetchRound(number);
    if (!round) continue;
    if (number === chosen) chosen = null;
    await showRound(round);
    if (!chosen) await pause(MS_FOR_THE_TABLE);
  }
  isShowing = false;
}

async function fetchRound(number) {
  try {
    const reply = await fetch(`rounds/${number}`, { cache: "no-store" });
    if (reply.ok) return await reply.json();
  } catch {
    // The stream of events tells the viewer.
  }
  await pause(RETRY_MS);
  return null;
}

async function showRound(round) {
  const { number } = round;
  byId("arena").hidden = false;
  fill("title", `Round ${number} of ${state.rounds}`);
  offerRounds(number);
  // The table must not give the round away, so until it ends the one before stays.
  if (!seen) showTable((number > 1 && !state.result && (await fetchRound(number - 1))) || (state.result ? round : beforeAny(round)));
  seen = Math.max(seen, number);
  await theatre.play(round, Math.min(Math.max(SHARE_OF_THE_PAUSE * state.pause, SHORTEST_SECONDS), LONGEST_SECONDS));
  showTable(round);
  if (state.result && seen === state.played) showResult();
}

const beforeAny = ({ runs, table: rows }) => ({
  number: 0,
  table: runs.map(({ bot }) => ({ rank: "", bot, points: "0.00", cleared: 0, time: "", lag: rows.find((row) => row.bot === bot).lag })),
});

function showTable({ number, table: rows }) {
  const hasLags = rows.some(({ lag }) => lag);
  const cells = ({ rank, bot, points, cleared, time, lag }) => [bot, [rank, bot, points, cleared, time, ...(hasLags ? [lag] : [])]];
  const isFinal = state.result && number === state.played;
  fill("table-title", isFinal ? "Final table" : number ? `After round ${number}` : "Table");
  fill("table", ...table(["#", "bot", "points", "boards cleared", "typical time", ...(hasLags ? ["lag, at most"] : [])], rows.map(cells)));
  byId("table").classList.toggle("crowded", rows.length > MOST_ROWS_IN_FULL_SIZE);
}

function offerRounds(shown) {
  const menu = byId("round");
  while (menu.length < state.played) menu.append(element("option", { value: menu.length + 1 }, `Round ${menu.length + 1}`));
  menu.value = shown;
}

function showResult() {
  const [headline, ...lines] = state.result;
  fill("result", element("h2", {}, headline), ...paragraphs([lines.join(" ")]));
  byId("result").hidden = false;
  document.title = headline;
  theatre.arrange();
}

byId("round").onchange = byId("again").onclick = () => {
  chosen = Number(byId("round").value);
  theatre.stop();
  showRounds();
};

function listen() {
  const events = new EventSource("events");
  events.onmessage = ({ data }) => onState(JSON.parse(data));
  events.onerror = () => {
    if (!state?.result) showTrouble(NO_ANSWER);
    // A browser gives up for good after a proxy's error page.
    events.close();
    setTimeout(listen, RETRY_MS);
  };
}
listen();

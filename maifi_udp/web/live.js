// The wall of boards, fed by server-sent events.
import { BoardView } from "maifi/board.js";
import { byId, count, element, percent } from "maifi/dom.js";

const PACE_SECONDS = 3;
const RETRY_MS = 2000;
const STATE_WORDS = { inprogress: "playing", won: "won", lost: "lost" };

const tiles = new Map();
let feed = null;
let retry = null;

class Tile {
  constructor(label, isLarge) {
    this.view = new BoardView(isLarge ? {} : { maxCell: 24, maxHeight: 250 });
    this.title = element("span", {});
    this.state = element("span", {});
    const caption = element("div", { class: "caption" }, this.title, this.state);
    const [tag, link] = isLarge ? ["div", {}] : ["a", { href: `#follow/${label}` }];
    this.card = element(tag, { class: "card", ...link }, caption, this.view.box);
    this.shown = "";
  }

  show(board) {
    const text = JSON.stringify(board);
    if (text === this.shown) return;
    this.shown = text;
    const game = element("span", { class: "quiet" }, ` game ${count(board.game)}`);
    this.title.replaceChildren(element("b", {}, `#${board.label}`), game);
    this.state.textContent = STATE_WORDS[board.state];
    this.state.className = board.state === "inprogress" ? "quiet" : board.state;
    this.view.show(board.layout, { hit: board.hit });
  }
}

export function watch(followed) {
  const totals = [];
  byId("following").hidden = !followed;
  byId("empty").hidden = true;
  feed = new EventSource(followed ? `watch/events?follow=${followed}` : "watch/events");
  feed.onmessage = (event) => {
    const { wall, followed: board } = JSON.parse(event.data);
    byId("connection").textContent = "";
    showFigures(wall, totals);
    if (followed) showFollowed(board);
    else showWall(wall);
  };
  // A browser would not retry by itself after a refusal, as when too many are watching.
  feed.onerror = () => {
    stopWatching();
    byId("connection").textContent = "No connection to the server; trying again";
    retry = setTimeout(watch, RETRY_MS, followed);
  };
}

export function stopWatching() {
  feed?.close();
  clearTimeout(retry);
  byId("connection").textContent = "";
  for (const label of tiles.keys()) removeTile(label);
}

function showFigures({ time, won, lost, sessions }, totals) {
  const games = won + lost;
  totals.push({ time, games });
  while (time - totals[0].time > PACE_SECONDS) totals.shift();
  const pace = time > totals[0].time ? (games - totals[0].games) / (time - totals[0].time) : 0;
  byId("pace").textContent = pace > 0 && pace < 10 ? pace.toFixed(1) : count(pace);
  byId("win-rate").textContent = games ? percent(won / games) : "–";
  byId("finished").textContent = count(games);
  byId("sessions").textContent = count(sessions);
}

function showWall({ boards, port }) {
  const host = location.hostname === "127.0.0.1" ? "" : ` --host ${location.hostname.replace(/[[\]]/g, "")}`;
  const command = `maifi-udp play --bot exact --show${host} --port ${port}`;
  if (byId("start-command").textContent !== command) byId("start-command").textContent = command;
  byId("empty").hidden = boards.length > 0;

  // A tile keeps its place while its board stays on the wall, so that it can be clicked.
  const labels = new Set(boards.map((board) => board.label));
  for (const label of tiles.keys()) if (!labels.has(label)) removeTile(label);
  for (const board of boards) tileFor(board.label, byId("wall"), false).show(board);
}

function showFollowed(board) {
  byId("gone").hidden = Boolean(board);
  if (board) tileFor(board.label, byId("following"), true).show(board);
}

function tileFor(label, parent, isLarge) {
  if (!tiles.has(label)) {
    tiles.set(label, new Tile(label, isLarge));
    parent.append(tiles.get(label).card);
  }
  return tiles.get(label);
}

function removeTile(label) {
  tiles.get(label).view.dispose();
  tiles.get(label).card.remove();
  tiles.delete(label);
}

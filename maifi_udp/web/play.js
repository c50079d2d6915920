// A game by hand, through the MAIFI bridge, with every request and reply on show.
import { BoardView } from "maifi/board.js";
import { listen } from "maifi/controls.js";
import { ask, keep, kept, resume } from "maifi/conversation.js";
import { byId, counted, element } from "maifi/dom.js";

const EXCHANGES_KEPT = 40;
const CELL_WORDS = { " ": "closed", F: "flagged", X: "a mine", N: "not playable" };
const LOST_GAME = "The server no longer has this game: it restarted, or the game expired. Start a new game.";

const view = new BoardView({ minCell: 20, maxCell: 44 });
const asSent = ([x, y]) => (document.body.dataset.xAxis === "row" ? [y, x] : [x, y]);
let info = null;
let cursor = [0, 0];
let turn = null; // One request at a time, in the order in which they were made.
let isCutOff = false;

export function startPlaying() {
  if (turn) return;
  byId("play-board").append(view.box);
  byId("preset").value = kept.preset ?? "";
  listen(view, { act, moveCursor, newGame });
  view.box.onscroll = showHiddenColumns;
  new ResizeObserver(showHiddenColumns).observe(view.canvas);
  addEventListener("resize", showHiddenColumns);
  if (kept.pending) turn = resume(onSilence).then(takeReply);
  else turn = exchange(kept.after ? { message: "GetGameInfo" } : { message: "NewGame", preset: kept.preset });
}

function newGame() {
  keep({ preset: byId("preset").value || undefined });
  const request = { message: "NewGame", preset: kept.preset };
  turn = turn.then(() => exchange(request));
}

function act(cell, isFlag) {
  if (isCutOff) return; // It would be carried out much later, when nobody expects it.
  const [x, y] = (cursor = cell ?? cursor);
  const game = info?.game;
  turn = turn.then(() => {
    const shown = info?.layout[y]?.[x];
    if (info?.state !== "inprogress" || info.game !== game || shown === undefined || shown === "N") return;
    const action = !isFlag ? "reveal" : shown === "F" ? "unflag" : "flag";
    const [sentX, sentY] = asSent([x, y]);
    return exchange({ message: "ActionField", action, x: sentX, y: sentY });
  });
}

const exchange = (request) => ask(request, onSilence).then(takeReply);

function onSilence() {
  isCutOff = true;
  showStatus("The server does not answer; trying again.", "lost");
}

function takeReply({ request, body, reply }) {
  isCutOff = false;
  showExchange(request, body, reply);
  if (reply.code === "session_lost") info = null;
  if (reply.message !== "GameInfo") return showStatus(reply.code === "session_lost" ? LOST_GAME : reply.detail, "lost");
  info = reply.state === "none" ? null : reply;
  if (!info) return showStatus("The server has no more games for this session.", "lost");
  if (request.message !== "GetGameInfo") keep({ hit: info.state === "lost" ? asSent([request.x, request.y]) : null });
  moveCursor([0, 0]);
  const flags = info.layout.join("").replace(/[^F]/g, "").length;
  const words = { won: "You won.", lost: "You hit a mine.", inprogress: `${counted(info.mines - flags, "mine")} left` };
  showStatus(words[info.state], info.state);
}

function moveCursor([dx, dy]) {
  if (!info) return;
  const within = (value, size) => Math.max(0, Math.min(value, size - 1));
  const [x, y] = (cursor = [within(cursor[0] + dx, info.width), within(cursor[1] + dy, info.height)]);
  const shown = info.layout[y][x];
  byId("cursor").textContent = `Column ${x} of row ${y} is ${CELL_WORDS[shown] ?? shown}.`;
  view.show(info.layout, { hit: kept.hit, mark: cursor });
  if (dx || dy) view.scrollTo(cursor);
}

function showStatus(text, tone) {
  byId("play-status").textContent = text;
  byId("play-status").className = tone;
}

function showHiddenColumns() {
  const { scrollLeft, scrollWidth, clientWidth } = view.box;
  byId("more-columns").hidden = scrollWidth <= clientWidth + 1;
  byId("more-left").textContent = scrollLeft > 8 ? "← more columns" : "";
  byId("more-right").textContent = scrollWidth - clientWidth - scrollLeft > 8 ? "more columns →" : "";
}

function showExchange(request, body, reply) {
  const list = byId("exchanges");
  const asked = request.action ? `${request.action} ${request.x}, ${request.y}` : request.message;
  list.firstElementChild?.removeAttribute("open");
  list.prepend(
    element(
      "details",
      { open: "" },
      element("summary", {}, `${asked} → ${reply.state ?? reply.code}`),
      element("pre", { class: "request" }, body),
      element("pre", { class: "reply" }, JSON.stringify(reply, null, 2)),
    ),
  );
  list.children[EXCHANGES_KEPT]?.remove();
}

// A game by hand, through the MAIFI bridge, with every request and reply on show.
import { BoardView } from "maifi/board.js";
import { listen } from "maifi/controls.js";
import { ask, keep, kept, peek, resume } from "maifi/conversation.js";
import { byId, counted, pause } from "maifi/dom.js";
import { showExchange } from "maifi/exchanges.js";
import { startTicking, timeGame } from "maifi/timer.js";
import { NO_ANSWER, showTrouble } from "maifi/trouble.js";

const PEEK_MS = 1000;
const CELL_WORDS = { " ": "closed", F: "flagged", X: "a mine", N: "not playable" };
const LOST_GAME = "The server no longer has this game: it restarted, or the game expired. Start a new game.";

const view = new BoardView({ minCell: 20, maxCell: 44, fitsWindow: true });
const asSent = ([x, y]) => (document.body.dataset.xAxis === "row" ? [y, x] : [x, y]);
let info = null;
let cursor = [0, 0];
let turn = null; // One request at a time, in the order in which they were made.
let trouble = "";

export function startPlaying() {
  showTrouble(trouble);
  if (turn) return;
  byId("play-board").append(view.box);
  byId("preset").value = kept.preset ?? "";
  listen(view, { act, moveCursor, newGame });
  view.box.onscroll = showHiddenColumns;
  new ResizeObserver(showHiddenColumns).observe(view.canvas);
  addEventListener("resize", showHiddenColumns);
  if (kept.pending) turn = resume(onSilence).then(takeReply);
  else turn = exchange(kept.after ? { message: "GetGameInfo" } : { message: "NewGame", preset: kept.preset });
  startTicking();
  keepLooking();
}

function newGame() {
  // By what is kept, since just after a reload the board has not come yet.
  const isUnderWay = !kept.endedAt && kept.before?.some((row) => /[\dF]/.test(row));
  if (isUnderWay && !confirm("Give up this game, and start a new one?")) {
    byId("preset").value = kept.preset ?? "";
    return;
  }
  keep({ preset: byId("preset").value || undefined });
  const request = { message: "NewGame", preset: kept.preset };
  turn = turn.then(() => exchange(request));
}

function act(cell, isFlag) {
  if (trouble === NO_ANSWER) return; // It would be carried out much later, when nobody expects it.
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

const onSilence = () => complain(NO_ANSWER);

function takeReply({ request, reply }) {
  showExchange(request, reply);
  if (reply.code === "session_lost") return loseTheGame(LOST_GAME);
  if (reply.message !== "GameInfo") return complain(reply.detail);
  if (reply.state === "none") return loseTheGame("The server has no more games for this session.");
  complain("");
  if (request.message === "NewGame") timeGame({ hasBegun: false });
  if (request.message !== "GetGameInfo") keep({ hit: request.action && reply.state === "lost" ? asSent([request.x, request.y]) : null });
  showBoard(reply);
}

// Between moves the server may restart, and a datagram may play in this session.
async function keepLooking() {
  for (; ; await pause(PEEK_MS)) {
    const { id } = kept;
    if (!info || kept.pending || document.hidden || byId("play").hidden) continue;
    const seen = await peek();
    if (kept.id !== id) continue; // A move has overtaken it.
    if (seen?.state === "none") loseTheGame(LOST_GAME);
    else if (!seen || trouble === NO_ANSWER) complain(seen ? "" : NO_ANSWER);
    else if (String(seen.layout) !== String(info.layout)) (keep({ hit: null, after: undefined }), showBoard({ ...seen, game: info.game }));
  }
}

function showBoard(reply) {
  info = reply;
  const cells = info.layout.join("");
  if (info.state === "inprogress") keep({ before: info.layout });
  timeGame({ hasBegun: /[\dX]/.test(cells), isOver: info.state !== "inprogress" });
  moveCursor([0, 0]);
  const left = `${counted(info.mines - cells.replace(/[^F]/g, "").length, "mine")} left`;
  showStatus({ won: "You won.", lost: "You hit a mine.", inprogress: left }[info.state], info.state);
}

function loseTheGame(why) {
  info = null;
  timeGame({ hasBegun: Boolean(kept.begunAt), isOver: true });
  showStatus("No game", "quiet");
  complain(why);
}

function complain(text) {
  trouble = text;
  if (!byId("play").hidden) showTrouble(text);
}

function moveCursor([dx, dy]) {
  if (!info) return;
  const within = (value, size) => Math.max(0, Math.min(value, size - 1));
  const [x, y] = (cursor = [within(cursor[0] + dx, info.width), within(cursor[1] + dy, info.height)]);
  const shown = info.layout[y][x];
  byId("cursor").textContent = `Column ${x} of row ${y} is ${CELL_WORDS[shown] ?? shown}.`;
  view.show(info.layout, { hit: kept.hit, mark: cursor, before: kept.before });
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

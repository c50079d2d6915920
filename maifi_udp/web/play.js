// A game by hand, through the MAIFI bridge, with every request and reply on show.
import { BoardView } from "maifi/board.js";
import { listen } from "maifi/controls.js";
import { ask, keep, kept, peek, resume, setup } from "maifi/conversation.js";
import { withCopyButton } from "maifi/copy.js";
import { byId, counted, pause } from "maifi/dom.js";
import { showExchange, showMoveFromElsewhere, showUdpCommand } from "maifi/exchanges.js";
import { chosenPreset, showMenu } from "maifi/menu.js";
import { startTicking, timeGame } from "maifi/timer.js";
import { NO_ANSWER, showTrouble } from "maifi/trouble.js";

const PEEK_MS = 1000;
const CELL_WORDS = { " ": "closed", F: "flagged", X: "a mine", N: "not playable" };
const LOST_GAME = "The server no longer has this game: it restarted, or the game expired. Start a new game.";

const view = new BoardView({ minCell: 20, maxCell: 44, fitsWindow: true });
let info = null;
let cursor = [0, 0];
let turn = null; // One request at a time, in the order in which they were made.
let complaint = "";
let isSilent = false;
let silences = 0;

export function startPlaying() {
  showCondition();
  if (turn) return;
  byId("play-board").append(view.box);
  byId("preset").value = kept.preset ?? "";
  withCopyButton(byId("udp-command"));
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
  if (isSilent || (isUnderWay && !confirm("Give up this game, and start a new one?"))) {
    byId("preset").value = kept.preset ?? "";
    return showMenu(info);
  }
  const preset = chosenPreset();
  inTurn(() => exchange({ message: "NewGame", preset }));
}

function act(cell, isFlag) {
  if (isSilent) return;
  const [x, y] = (cursor = cell ?? cursor);
  const game = info?.game;
  inTurn(() => {
    const shown = info?.layout[y]?.[x];
    if (info?.state !== "inprogress" || info.game !== game || shown === undefined || shown === "N") return;
    const action = !isFlag ? "reveal" : shown === "F" ? "unflag" : "flag";
    return exchange({ message: "ActionField", action, cell: [x, y] });
  });
}

// A press that has waited through an outage is dropped, since nobody expects it any longer.
function inTurn(send) {
  const before = silences;
  turn = turn.then(() => silences === before && send());
}

const exchange = (request) => ask(request, onSilence).then(takeReply);

function onSilence() {
  isSilent = true;
  silences++;
  showCondition();
}

function takeReply({ request, reply }) {
  isSilent = false;
  showExchange(request, reply);
  if (reply.code === "session_lost") return loseTheGame(LOST_GAME);
  if (reply.message !== "GameInfo") return complain(reply.detail);
  if (reply.state === "none") return loseTheGame("The server has no more games for this session.");
  if (request.message === "NewGame") {
    keep({ preset: request.preset });
    timeGame({ hasBegun: false });
  }
  if (request.message !== "GetGameInfo") keep({ hit: reply.state === "lost" ? request.cell : null });
  showBoard(reply);
}

// Between moves the server may stop or restart, and a datagram may play in this session.
async function keepLooking() {
  for (; ; await pause(PEEK_MS)) {
    const { id } = kept;
    if (kept.pending || document.hidden || byId("play").hidden) continue;
    const seen = await peek();
    if (kept.id !== id) continue; // A move has overtaken it.
    if (seen) takeSight(seen);
    else onSilence();
  }
}

function takeSight(seen) {
  isSilent = false;
  const looks = (game) => String([game?.state, game?.mines, game?.layout]);
  if (seen.state === "none" && info) return loseTheGame(LOST_GAME);
  if (seen.state === "none" || looks(seen) === looks(info)) return showCondition();
  const isOpen = (layout, x, y) => /\d/.test(layout[y]?.[x]);
  const goesOn = info?.state === "inprogress" && info.layout.every((row, y) => [...row].every((_, x) => !isOpen(info.layout, x, y) || isOpen(seen.layout, x, y)));
  if (!goesOn) timeGame({ hasBegun: false });
  keep({ hit: null, after: undefined, before: goesOn ? kept.before : null });
  showMoveFromElsewhere(seen);
  showBoard({ ...seen, game: info?.game });
}

function showBoard(reply) {
  info = reply;
  const cells = info.layout.join("");
  if (info.state === "inprogress") keep({ before: info.layout });
  timeGame({ hasBegun: /[\dX]/.test(cells), isOver: info.state !== "inprogress" });
  moveCursor([0, 0]);
  const left = `${counted(info.mines - cells.replace(/[^F]/g, "").length, "mine")} left`;
  showStatus({ won: "You won.", lost: "You hit a mine.", inprogress: left }[info.state], info.state);
  complain("");
}

function loseTheGame(why) {
  info = null;
  timeGame({ hasBegun: Boolean(kept.begunAt), isOver: true });
  showStatus("No game", "quiet");
  complain(why);
}

function complain(text) {
  complaint = text;
  showCondition();
}

// A board that cannot be played must not look as if it could.
function showCondition() {
  byId("play").classList.toggle("stale", isSilent || !info);
  byId("new-game").disabled = byId("preset").disabled = isSilent;
  showMenu(info);
  if (setup) showUdpCommand(cursor);
  if (!byId("play").hidden) showTrouble(isSilent ? NO_ANSWER : complaint);
}

function moveCursor([dx, dy]) {
  if (!info) return;
  const within = (value, size) => Math.max(0, Math.min(value, size - 1));
  const [x, y] = (cursor = [within(cursor[0] + dx, info.width), within(cursor[1] + dy, info.height)]);
  const shown = info.layout[y][x];
  byId("cursor").textContent = `Column ${x} of row ${y} is ${CELL_WORDS[shown] ?? shown}.`;
  view.show(info.layout, { hit: kept.hit, mark: cursor, before: kept.before });
  showUdpCommand(cursor);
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

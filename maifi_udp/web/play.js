// A game by hand, through the MAIFI bridge, with every request and reply on show.
import { BoardView } from "maifi/board.js";
import { byId, counted, element } from "maifi/dom.js";

const EXCHANGES_KEPT = 40;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CELL_WORDS = { " ": "closed", F: "flagged", X: "a mine", N: "not playable" };

const session = "web-" + crypto.getRandomValues(new Uint32Array(4)).join("");
const view = new BoardView({ minCell: 20, maxCell: 44 });
let info = null;
let hit = null;
let cursor = [0, 0];
let turn = null; // One request at a time, in the order in which they were made.

export function startPlaying() {
  if (!turn) {
    turn = Promise.resolve();
    listen();
    newGame();
  }
}

function listen() {
  const { canvas, box } = view;
  const flagMode = byId("flag-mode");
  byId("play-board").append(box);
  canvas.tabIndex = 0;
  canvas.role = "application";
  byId("new-game").onclick = byId("preset").onchange = newGame;
  flagMode.onclick = () => (flagMode.ariaPressed = String(flagMode.ariaPressed !== "true"));
  canvas.onclick = (event) => act(view.cellAt(event), flagMode.ariaPressed === "true");
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    act(view.cellAt(event), true);
  };
  canvas.onkeydown = (event) => {
    if (!info || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) moveCursor(ARROWS[event.key]);
    else if (event.key === " " || event.key === "Enter") act(cursor, false);
    else if (event.key.toLowerCase() === "f") act(cursor, true);
    else if (event.key.toLowerCase() === "n") newGame();
    else return;
    event.preventDefault();
  };
}

function newGame() {
  const preset = byId("preset").value || undefined;
  turn = turn.then(async () => {
    if (!(await exchange({ message: "NewGame", preset }))) return;
    hit = null;
    moveCursor([0, 0]);
    showStatus();
    if (document.activeElement !== byId("preset")) view.canvas.focus({ preventScroll: true });
  });
}

function act([x, y], isFlag) {
  cursor = [x, y];
  turn = turn.then(async () => {
    const shown = info.layout[y]?.[x];
    if (info.state !== "inprogress" || shown === undefined || shown === "N") return;
    const action = !isFlag ? "reveal" : shown === "F" ? "unflag" : "flag";
    const [sentX, sentY] = document.body.dataset.xAxis === "row" ? [y, x] : [x, y];
    if (!(await exchange({ message: "ActionField", action, x: sentX, y: sentY }))) return;
    if (info.state === "lost") hit = [x, y];
    moveCursor([0, 0]);
    showStatus();
  });
}

function moveCursor([dx, dy]) {
  const within = (value, size) => Math.max(0, Math.min(value, size - 1));
  const [x, y] = (cursor = [within(cursor[0] + dx, info.width), within(cursor[1] + dy, info.height)]);
  const shown = info.layout[y][x];
  byId("cursor").textContent = `Column ${x} of row ${y} is ${CELL_WORDS[shown] ?? shown}.`;
  view.show(info.layout, { hit, mark: cursor });
  if (dx || dy) view.scrollTo(cursor);
}

function showStatus(problem) {
  const flags = info?.layout.join("").replace(/[^F]/g, "").length;
  const words = { won: "You won.", lost: "You hit a mine.", inprogress: `${counted(info?.mines - flags, "mine")} left` };
  byId("play-status").textContent = problem ?? words[info.state];
  byId("play-status").className = problem ? "lost" : info.state;
}

// Says whether the server replied with a board.
async function exchange(request) {
  const body = JSON.stringify(request, null, 1).replace(/,\n/g, ",").replace(/\n ?/g, "");
  let reply;
  try {
    reply = await (await fetch(`maifi/${session}`, { method: "POST", body })).json();
  } catch {
    showStatus("The server does not answer.");
    return false;
  }
  showExchange(request, body, reply);
  if (reply.message === "GameInfo") info = reply;
  else showStatus(reply.detail);
  return reply.message === "GameInfo";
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

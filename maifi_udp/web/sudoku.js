// A Sudoku by hand. The server keeps no game, so the page keeps the path through the game tree.
import { withCopyButton } from "maifi/copy.js";
import { byId, count, counted, element } from "maifi/dom.js";
import { cellOf, describeCell, DIGITS, drawGrid, isAmong } from "maifi/grid.js";
import { fill } from "maifi/patch.js";
import { storage } from "maifi/storage.js";
import { showTrouble } from "maifi/trouble.js";

const ANSWER_MS = 10000;
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

// Each step of the path has a request, its reply, and the index of the reply's board that is shown.
const [kept, keep] = storage("maifi-sudoku", { path: [], cursor: [0, 0] });
let turn = Promise.resolve(); // Keys can come faster than replies, and each acts on the board before it.

const boardOf = (step) => step?.reply.boards[step.shown];
const board = () => boardOf(kept.path.at(-1));
const candidates = () => board().availableMoves[kept.cursor[0]][kept.cursor[1]];
const allows = (action) => board().availableActions.includes(action);
const allowsHere = (action) => allows(action) && isAmong(board().accessibleCells, kept.cursor);

const inTurn = (deed) => (turn = turn.then(deed).catch(reportError));
// The same, for a deed that needs a board.
const onTheBoard = (deed) => inTurn(() => board() && deed());

// The reply, or null once the reader has been told why there is none.
async function send(request) {
  try {
    const options = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout(ANSWER_MS) };
    const reply = await (await fetch("maifi", options)).json();
    showTrouble(reply.boards ? "" : `The server refused that: ${reply.detail}`);
    if (!reply.boards) showWire({ request, reply });
    return reply.boards ? reply : null;
  } catch {
    showTrouble("The server does not answer, so nothing was done. Your board is kept, and you can try again.");
    return null;
  }
}

async function start(fields) {
  const request = { message: "NewSudoku", ...fields };
  const reply = await send(request);
  if (!reply) return;
  const [first] = reply.boards;
  show({ path: [{ request, reply, shown: 0 }], cursor: first.accessibleCells[0] ?? [0, 0] });
  byId("grid").focus();
}

async function act(action, fields) {
  const request = { message: "SudokuAction", action, board: board(), ...fields };
  const reply = await send(request);
  if (!reply) return;
  const cells = (each) => JSON.stringify([each?.assignments, each?.availableMoves, each?.goalCell]);
  if (cells(reply.boards[0]) !== cells(board())) return show({ path: [...kept.path, { request, reply, shown: 0 }] });
  showWire({ request, reply });
  fill("status", "These operators find nothing more.");
}

const choose = (action, value) => allowsHere(action) && candidates().includes(value) && act(action, { cell: kept.cursor, value });
const pivot = () => allowsHere("pivot") && candidates().length && act("pivot", { cell: kept.cursor });
const applyOperators = () => act("applyops", { operators: [...byId("operators").querySelectorAll(":checked")].map(({ value }) => value) });
const canBeTheGoal = () => candidates().length > 0 && String(board().goalCell) !== String(kept.cursor);
// No operator runs, so the server only works out which cells are now accessible.
const setGoal = () => canBeTheGoal() && act("applyops", { operators: [], board: { ...board(), goalCell: kept.cursor } });
const goBack = () => kept.path.length > 1 && show({ path: kept.path.slice(0, -1) });
const generate = () => start({ degree: Number(byId("degree").value), seed: byId("seed").value.trim() || undefined });

function showBranch(index) {
  const last = kept.path.at(-1);
  show({ path: kept.path.with(-1, { ...last, shown: index % last.reply.boards.length }) });
}

function moveCursor([down, right]) {
  const within = (place) => Math.max(0, Math.min(place, board().assignments.length - 1));
  show({ cursor: [within(kept.cursor[0] + down), within(kept.cursor[1] + right)] });
}

function show(changes) {
  keep(changes);
  const [shown, step] = [board(), kept.path.at(-1)];
  drawGrid(shown, boardOf(kept.path.at(-2)), kept.cursor);
  fill("cursor", describeCell(shown, kept.cursor));
  showStatus(shown);
  for (const [action, label] of [["assign", "Assign"], ["exclude", "Exclude"]]) {
    const button = (value) => element("button", { value, "aria-label": `${label} ${DIGITS[value]}` }, DIGITS[value]);
    showButtons(action, label, allowsHere(action) ? candidates().map(button) : []);
  }
  const branch = (name, index) => element("button", { value: index, "aria-pressed": index === step.shown }, name);
  showButtons("branches", "Boards", branchNames(step).map(branch));
  byId("pivot").disabled = !allowsHere("pivot") || !candidates().length;
  byId("apply").disabled = !allows("applyops") || shown.solved;
  byId("goal").disabled = !canBeTheGoal();
  byId("back").disabled = kept.path.length < 2;
  showWire(step);
}

const showButtons = (id, label, buttons) => fill(id, ...(buttons.length ? [element("span", { class: "quiet" }, label), ...buttons] : []));

// What sets each of a reply's boards apart from the others.
function branchNames({ request: { action, cell, value, board: parent } }) {
  if (action === "pivot") return parent.availableMoves[cell[0]][cell[1]].map((each) => `with ${DIGITS[each]}`);
  if (value === undefined) return [];
  const names = [`with ${DIGITS[value]}`, `without ${DIGITS[value]}`];
  return action === "assign" ? names : names.reverse();
}

function showStatus({ solved, conflictingCells, assignments, goalCell, cost }) {
  const open = `${counted(assignments.flat().filter((value) => value === null).length, "cell")} to go`;
  const reachedGoal = goalCell && assignments[goalCell[0]][goalCell[1]] !== null;
  const [text, tone] = conflictingCells.length ? ["This board has no solution.", "lost"] : solved ? ["Solved.", "won"] : [reachedGoal ? `The goal is assigned; ${open}` : open, ""];
  fill("status", text);
  byId("status").className = tone;
  fill("cost", `cost ${count(cost)}`);
}

function showWire({ request, reply }) {
  // A list of numbers stays on one line, or a board would take a thousand.
  const readable = (message) =>
    JSON.stringify(message, null, 1).replace(/"(?:[^"\\]|\\.)*"|\[[^"{}]*\]/g, (part) => (part[0] === '"' ? part : part.replace(/\s/g, "")));
  fill("request", readable(request));
  fill("reply", readable(reply));
}

function onKey(event) {
  const { key, code, shiftKey, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest?.("textarea, select, #seed")) return;
  // With Shift, the key of a digit gives another character, which differs between keyboards.
  const symbol = code.match(/^Digit(\d)$/)?.[1] ?? key.toUpperCase();
  const value = [...DIGITS].indexOf(symbol);
  const deeds = { P: pivot, O: applyOperators, T: setGoal, N: () => showBranch(kept.path.at(-1).shown + 1), BACKSPACE: goBack };
  if (key in ARROWS) onTheBoard(() => moveCursor(ARROWS[key]));
  else if (value < 0 && !(symbol in deeds)) return;
  else if (!event.repeat) onTheBoard(deeds[symbol] ?? (() => choose(shiftKey ? "exclude" : "assign", value)));
  event.preventDefault();
}

function listen() {
  const onButtonIn = (id, deed) => (byId(id).onclick = ({ target: { value } }) => value && onTheBoard(() => deed(Number(value))));
  for (const action of ["assign", "exclude"]) onButtonIn(action, (value) => choose(action, value));
  onButtonIn("branches", showBranch);
  for (const [id, deed] of Object.entries({ pivot, apply: applyOperators, goal: setGoal, back: goBack })) byId(id).onclick = () => onTheBoard(deed);
  byId("grid").onclick = ({ target }) => {
    const cursor = cellOf(target);
    if (cursor) onTheBoard(() => show({ cursor }));
  };
  byId("generate").onclick = () => inTurn(generate);
  byId("seed").onkeydown = ({ key }) => key === "Enter" && inTurn(generate);
  byId("load").onclick = () => inTurn(() => start({ puzzle: byId("puzzle").value }));
  addEventListener("keydown", onKey);
}

listen();
withCopyButton(byId("request"));
inTurn(board() ? () => show({}) : generate);

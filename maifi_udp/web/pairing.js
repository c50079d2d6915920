// Puts two bots' games on one board side by side, and finds where they part.
import { ACTION_NAMES } from "maifi/layouts.js";

const MOST_CELLS_LISTED = 5;

// The sample, beside the named bot's run on its board if the page holds one. Its own name leaves it alone.
export function paired(sample, name, samples) {
  const own = sample.runs.at(-1);
  const other = runsOf(samples).find(({ bot, board }) => bot === name && board === own.board);
  const runs = name === own.bot ? [own] : other ? [other, own] : sample.runs;
  const [a, b] = runs;
  const remarks = [name && !other && `This page does not hold the game of ${name} on this board.`, b && onMovedMines(a, b)];
  return { ...sample, runs, partings: b ? partings(a, b) : null, remark: remarks.filter(Boolean).join(" ") };
}

// By each other bot's name, the sample of this one to show beside it: the chosen one, or else one that only one of them won.
export function partners(chosen, samples) {
  const own = [chosen, ...samples.filter(({ bot }) => bot === chosen.bot)];
  const found = new Map();
  for (const run of runsOf(samples).filter(({ bot }) => bot !== chosen.bot)) {
    const sample = own.find(({ runs }) => runs.at(-1).board === run.board);
    if (!sample) continue;
    const worth = sample === chosen ? 2 : Number((run.outcome === "won") !== (sample.runs.at(-1).outcome === "won"));
    if (worth > (found.get(run.bot)?.worth ?? -1)) found.set(run.bot, { key: sample.key, worth });
  }
  return found;
}

const runsOf = (samples) => samples.flatMap(({ runs }) => runs);

// The move of each run at the first guess on which they differ. Safe cells can be opened in any order, so only
// the first click and the guesses count. A run with no such guess stays level with the other.
export function partings(a, b) {
  const [ours, theirs] = [a, b].map(choices);
  const cell = (run, move) => String(run.moves[move - 1]?.slice(1));
  for (let n = 0; n < Math.max(ours.length, theirs.length); n++) {
    if (cell(a, ours[n]) !== cell(b, theirs[n])) return [ours[n] ?? theirs[n], theirs[n] ?? ours[n]];
  }
  return null;
}

function choices({ moves, guesses, start }) {
  const startsOpen = start?.some((row) => /\d/.test(row));
  const firstClick = startsOpen ? 0 : moves.findIndex(([action]) => ACTION_NAMES[action] === "reveal") + 1;
  return [...new Set([firstClick, ...guesses.map(({ move }) => move)])].filter(Boolean);
}

function onMovedMines(a, b) {
  if (!a.moves.length || !b.moves.length) return "";
  if (a.was_spared || b.was_spared) {
    return "Both were dealt the same board, but mines were moved where a guess was spared.";
  }
  const cells = a.solution.flatMap((row, y) =>
    [...row].flatMap((shown, x) => ((shown === "X") !== (b.solution[y][x] === "X") ? [`x=${x} y=${y}`] : [])),
  );
  if (!cells.length) return "";
  const more = cells.length > MOST_CELLS_LISTED ? ` and ${cells.length - MOST_CELLS_LISTED} more` : "";
  return (
    "Both were dealt the same board, but their first clicks differ, and first-click protection moves mines away from that click. " +
    `So these cells hold a mine on only one of the two boards: ${cells.slice(0, MOST_CELLS_LISTED).join(", ")}${more}.`
  );
}

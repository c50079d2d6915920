// Draws a Sudoku board, from the board's own JSON.
import { byId, element } from "maifi/dom.js";
import { fill } from "maifi/patch.js";

// What a reader sees for each value, which the JSON counts from 0.
export const DIGITS = "123456789ABCDEFG";

export const isAmong = (cells, [row, column]) => (cells ?? []).some((cell) => cell[0] === row && cell[1] === column);

// A digit stands out if `parent`, the board before this one, did not have it.
export function drawGrid(board, parent, cursor) {
  const { degree, assignments, availableMoves } = board;
  const drawCell = (value, row, column) => {
    const here = [row, column];
    const candidates = availableMoves[row][column];
    const marks = {
      open: value === null,
      fresh: value !== null && parent?.assignments[row][column] === null,
      accessible: isAmong(board.accessibleCells, here),
      goal: String(board.goalCell) === String(here),
      conflicting: isAmong(board.conflictingCells, here),
      "box-top": row > 0 && row % degree === 0,
      "box-left": column > 0 && column % degree === 0,
    };
    const attributes = {
      id: `cell-${row}-${column}`,
      role: "gridcell",
      class: ["cell", ...Object.keys(marks).filter((mark) => marks[mark])].join(" "),
      "aria-selected": String(cursor) === String(here),
    };
    const places = assignments.map((_, each) => element("span", {}, candidates.includes(each) ? DIGITS[each] : ""));
    return element("div", attributes, ...(value === null ? places : [DIGITS[value]]));
  };
  byId("grid").style.setProperty("--degree", degree);
  byId("grid").setAttribute("aria-activedescendant", `cell-${cursor.join("-")}`);
  fill("grid", ...assignments.map((values, row) => element("div", { role: "row" }, ...values.map((value, column) => drawCell(value, row, column)))));
}

// The cell under a pointer, as [row, column].
export const cellOf = (target) => target.closest(".cell")?.id.split("-").slice(1).map(Number);

export function describeCell(board, cell) {
  const [row, column] = cell;
  const value = board.assignments[row][column];
  const candidates = board.availableMoves[row][column].map((each) => DIGITS[each]);
  const where = `Row ${row + 1}, column ${column + 1}`;
  if (value !== null) return `${where} is ${DIGITS[value]}${isAmong(board.conflictingCells, cell) ? ", which clashes with another cell" : ""}.`;
  if (!candidates.length) return `${where} has no candidate left.`;
  const ban = isAmong(board.accessibleCells, cell) ? "" : " It is the goal or too close to it, so act on another cell.";
  return `${where} can be ${candidates.join(", ")}.${ban}`;
}

// Works out the board of a recorded game at any move.

export const ACTION_NAMES = ["reveal", "flag", "unflag"];

// A record holds only moves that changed the board, so none needs checking here.
export function layoutAfter({ solution, start, moves }, step) {
  const cells = (start ?? solution.map((row) => row.replace(/[^N]/g, " "))).map((row) => [...row]);
  for (const [action, x, y] of moves.slice(0, step)) {
    if (ACTION_NAMES[action] !== "reveal") cells[y][x] = ACTION_NAMES[action] === "flag" ? "F" : " ";
    else if (solution[y][x] === "X") showMines(cells, solution);
    else flood(cells, solution, x, y);
  }
  return cells.map((row) => row.join(""));
}

function showMines(cells, solution) {
  solution.forEach((row, y) => [...row].forEach((shown, x) => shown === "X" && (cells[y][x] = "X")));
}

function flood(cells, solution, startX, startY) {
  const waiting = [[startX, startY]];
  while (waiting.length) {
    const [x, y] = waiting.pop();
    if (cells[y]?.[x] !== " ") continue;
    cells[y][x] = solution[y][x];
    if (cells[y][x] !== "0") continue;
    for (const dy of [-1, 0, 1]) for (const dx of [-1, 0, 1]) waiting.push([x + dx, y + dy]);
  }
}

// Steps through recorded games, one or two side by side.
import { BoardView } from "maifi/board.js";
import { byId, element } from "maifi/dom.js";

const ACTION_NAMES = ["reveal", "flag", "unflag"];
const STEP_MS = 160;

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

class RunPanel {
  constructor(run) {
    this.run = run;
    this.view = new BoardView({ maxHeight: 520 });
    this.status = element("p", { class: "move" });
    const tone = run.outcome === "won" ? "won" : "lost";
    const result = element("span", { class: tone }, `${run.outcome} · ${run.think_ms.toFixed(1)} ms`);
    const caption = element("div", { class: "caption" }, element("b", {}, run.bot), result);
    this.panel = element("div", { class: "run" }, caption, this.view.box, this.status);
  }

  show(wantedStep) {
    const { moves, outcome, note } = this.run;
    const step = Math.min(wantedStep, moves.length);
    const [action, ...cell] = moves[step - 1] ?? [];
    const isOver = step === moves.length;
    const isFatal = isOver && outcome === "mine";
    this.view.show(layoutAfter(this.run, step), { mark: step ? cell : null, hit: isFatal ? cell : null });

    const move = step ? `: ${ACTION_NAMES[action]} x=${cell[0]} y=${cell[1]}` : "";
    const ending = isFatal ? ", the fatal move" : isOver ? `, ${note ?? outcome}` : "";
    this.status.textContent = `Move ${step} of ${moves.length}${move}${ending}`;
    this.status.classList.toggle("lost", isOver && outcome !== "won");
  }
}

export class ReplayViewer {
  constructor() {
    this.samples = [];
    this.panels = [];
    this.timer = null;
    this.scrub = byId("scrub");
    const jumps = {
      first: () => 0,
      back: () => this.step - 1,
      forward: () => this.step + 1,
      last: () => this.lastStep,
      fatal: () => this.fatalRun.moves.length,
    };
    for (const [id, target] of Object.entries(jumps)) byId(id).onclick = () => this.jump(target());
    this.scrub.oninput = () => this.jump(this.step);
    byId("run").onclick = () => (this.timer ? this.pause() : this.play());
    byId("sample").onchange = () => this.open();
  }

  get step() {
    return Number(this.scrub.value);
  }

  get lastStep() {
    return Number(this.scrub.max);
  }

  // New samples join the end of the list, so that a live report never interrupts a replay.
  add(samples) {
    const listed = new Set([...byId("sample").options].map((option) => option.textContent));
    for (const sample of samples) {
      const file = sample.file ? ` (${sample.file})` : "";
      const title = `Game ${sample.game}${file}: ${sample.runs.map((run) => `${run.bot} (${run.outcome})`).join(" and ")}`;
      if (listed.has(title)) continue;
      this.samples.push(sample);
      byId("sample").append(element("option", {}, title));
    }
    byId("viewer").hidden = !this.samples.length;
    if (this.samples.length && !this.panels.length) this.open();
  }

  open() {
    const { runs } = this.samples[byId("sample").selectedIndex];
    for (const { view } of this.panels) view.dispose();
    this.panels = runs.map((run) => new RunPanel(run));
    byId("runs").replaceChildren(...this.panels.map(({ panel }) => panel));
    this.fatalRun = runs.find((run) => run.outcome === "mine");
    byId("fatal").hidden = !this.fatalRun;
    this.scrub.max = Math.max(...runs.map((run) => run.moves.length));
    this.jump(0);
  }

  jump(step) {
    this.pause();
    this.show(step);
  }

  show(step) {
    this.scrub.value = step;
    for (const panel of this.panels) panel.show(this.step);
  }

  play() {
    if (this.step === this.lastStep) this.show(0);
    byId("run").textContent = "Pause";
    this.timer = setInterval(() => {
      this.show(this.step + 1);
      if (this.step === this.lastStep) this.pause();
    }, STEP_MS);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    byId("run").textContent = "Play";
  }
}

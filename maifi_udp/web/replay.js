// Steps through recorded games, one or two side by side.
import { byId, element } from "maifi/dom.js";
import { RunPanel } from "maifi/run.js";

const STEP_MS = 160;
// Of the window's height, so that the buttons and every board are in sight together.
const HEIGHT_FOR_BOARDS = 0.52;
const WIDEST_FOR_A_PHONE_TO_PAIR = 12;
const phone = matchMedia("(max-width: 700px)");

export class ReplayViewer {
  constructor(onStep) {
    this.onStep = onStep;
    this.sample = null;
    this.panels = [];
    this.timer = null;
    this.scrub = byId("scrub");
    // These are pressed again and again, so they must not move the page under the pointer.
    const steps = {
      first: () => 0,
      back: () => this.step - 1,
      forward: () => this.step + 1,
      last: () => this.lastStep,
      guess: () => this.beforeGuesses.find((step) => step > this.step) ?? this.beforeGuesses[0],
    };
    for (const [id, target] of Object.entries(steps)) byId(id).onclick = () => this.stopAt(target());
    this.scrub.oninput = () => this.stopAt(this.step);
    byId("parting").onclick = () => this.bringToView(this.parting);
    byId("fatal").onclick = () => this.bringToView(this.fatalStep);
    byId("run").onclick = () => (this.timer ? this.pause() : this.play());
    phone.addEventListener("change", () => this.sample && this.open(this.sample, this.step));
  }

  get step() {
    return Number(this.scrub.value);
  }

  get lastStep() {
    return Number(this.scrub.max);
  }

  // A game opens at the move that ended it, which is what the reader came for.
  open(sample, step) {
    this.close();
    this.sample = sample;
    const { runs, partings, remark } = sample;
    const parting = (this.parting = partings ? Math.max(...partings) : 0);
    const isStacked = phone.matches && runs[0].solution[0].length > WIDEST_FOR_A_PHONE_TO_PAIR;
    const heightShare = HEIGHT_FOR_BOARDS / (isStacked ? runs.length : 1);
    this.panels = runs.map((run, index) => {
      const own = partings?.[index] ?? 0;
      return new RunPanel(sample.title, run, { parting: own, wait: parting - own, heightShare, onPoint: (at) => this.point(at) });
    });
    byId("runs").replaceChildren(...this.panels.map(({ panel }) => panel));
    byId("commentary").replaceChildren(...this.panels.map(({ words }) => words));
    byId("viewer").classList.toggle("stacked", isStacked);
    byId("sample-remark").textContent = remark;

    const loser = this.panels.findLast(({ run }) => run.fatal);
    this.fatalStep = loser?.stepOf(loser.run.fatal);
    this.beforeGuesses = this.panels.flatMap((panel) => panel.run.guesses.map(({ move }) => panel.stepOf(move) - 1)).sort((a, b) => a - b);
    byId("fatal").hidden = !loser;
    byId("parting").hidden = byId("on-parting").hidden = !parting;
    byId("guess").hidden = !this.beforeGuesses.length;
    byId("landmarks").replaceChildren(...(parting ? [element("option", { value: parting })] : []));
    this.scrub.max = Math.max(...this.panels.map((panel) => panel.stepOf(panel.run.moves.length)));
    const own = this.panels.at(-1);
    this.show(step ?? own.stepOf(own.run.fatal ?? own.run.moves.length));
  }

  close() {
    this.pause();
    for (const { view } of this.panels.splice(0)) view.dispose();
    this.sample = this.pointed = null;
    byId("theatre").style.minHeight = "";
  }

  stopAt(step) {
    this.pause();
    this.show(step);
  }

  bringToView(step) {
    this.stopAt(step);
    byId("runs").scrollIntoView({ block: "nearest" });
  }

  show(step) {
    this.scrub.value = step;
    for (const panel of this.panels) panel.show(this.step);
    this.point(this.pointed);
    // If the page got shorter, it would scroll.
    const theatre = byId("theatre");
    theatre.style.minHeight = `${theatre.offsetHeight}px`;
    this.onStep();
  }

  // It takes a board's view and a cell of it, or null.
  point(pointed) {
    const [view, x, y] = (this.pointed = pointed) ?? [];
    const percent = view?.oddsAt(x, y);
    byId("pointed").textContent = percent === undefined ? "" : `x=${x} y=${y}: ${percent}% chance of a mine`;
  }

  play() {
    this.bringToView(this.step === this.lastStep ? 0 : this.step);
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

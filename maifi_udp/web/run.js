// One bot's side of a replay: its board, and what is said of the move on it.
import { BoardView } from "maifi/board.js";
import { capitalised, element } from "maifi/dom.js";
import { ACTION_NAMES, layoutAfter } from "maifi/layouts.js";

export class RunPanel {
  // Before its move `parting` it waits for `wait` steps, so that both bots make that guess together.
  constructor(title, run, { parting, wait, heightShare, onPoint }) {
    this.run = run;
    this.parting = parting;
    this.wait = wait;
    this.view = new BoardView({ maxCell: 44, heightShare });
    const { canvas } = this.view;
    canvas.onpointermove = canvas.onpointerdown = (event) => onPoint([this.view, ...this.view.cellAt(event)]);
    canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && onPoint(null);
    this.status = element("p", { class: "move" });
    const result = element("span", { class: run.outcome === "won" ? "won" : "lost" }, run.in_words);
    const caption = element("div", { class: "caption" }, element("b", {}, run.bot), element("span", {}, `${title}: `, result));
    this.panel = element("div", { class: "run" }, caption, this.view.box, this.status);
    this.words = element("div", { class: "words" });
  }

  // The step of the viewer at which it makes this move.
  stepOf(move) {
    return move < this.parting ? move : move + this.wait;
  }

  show(viewersStep) {
    const wantedStep = viewersStep < this.parting ? viewersStep : Math.max(this.parting - 1, viewersStep - this.wait);
    const { moves, outcome, in_words, fatal, guesses, odds } = this.run;
    const step = Math.min(wantedStep, moves.length);
    const [action, ...cell] = moves[step - 1] ?? [];
    const isOver = step === moves.length;
    const isFatal = step === fatal && isOver;
    const isSpared = step === fatal && !isOver; // The game went on, for its odds.
    const [made, next] = [step, step + 1].map((number) => guesses.find(({ move }) => move === number));
    this.view.show(layoutAfter(this.run, step), {
      mark: step ? cell : null,
      hit: isFatal ? cell : null,
      before: isOver && step ? layoutAfter(this.run, step - 1) : null,
      aim: next && moves[step].slice(1),
      odds: odds[(isFatal ? made : next)?.odds],
    });

    const move = step ? `: ${ACTION_NAMES[action]} x=${cell[0]} y=${cell[1]}` : "";
    const ending = isFatal ? ", the fatal move" : isSpared ? ", where it would have died" : isOver && !fatal ? `, ${in_words}` : "";
    const hasParted = this.parting > 0 && wantedStep === this.parting;
    this.status.textContent = `Move ${step} of ${moves.length}${move}${ending}${hasParted ? "; here they part" : ""}`;
    this.status.classList.toggle("lost", isSpared || (isOver && !fatal && outcome !== "won") || isFatal);
    this.panel.classList.toggle("parted", hasParted);
    const lines = [
      made && !isFatal && `Here it ${made.text}`,
      next && `Next, at x=${moves[step][1]} y=${moves[step][2]}, it ${next.text}`,
      ...(isOver ? this.run.ending : []),
    ].filter(Boolean);
    const printed = this.run.printed[step];
    const heading = lines.length || printed ? [element("b", {}, this.run.bot)] : [];
    this.words.replaceChildren(...heading, ...lines.map((line) => element("p", {}, `${capitalised(line)}.`)));
    if (printed) this.words.append(element("pre", { class: "printed", "aria-label": "What it printed here" }, printed.join("\n")));
  }
}

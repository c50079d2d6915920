// Replays one round of a match: every bot's board side by side, all slowed by the same factor.
import { BoardView } from "maifi/board.js";
import { count, element } from "maifi/dom.js";
import { layoutAfter } from "maifi/layouts.js";

const ROUND_FACTORS = [1, 1.5, 2, 3, 5, 7];
// In CSS pixels: the gap between two boards, a card's own edges, and the smallest board worth showing.
const GAP = 12;
const EDGES = 26;
const NARROWEST_BOARD = 150;
const LARGEST_CELL = 64;
const CAPTION_IN_EMS = 16;

export class Theatre {
  // `roomBelow` gives the height in pixels that the boards should fit, if they can.
  constructor(box, roomBelow) {
    this.roomBelow = roomBelow;
    this.clock = element("b", { class: "clock" });
    this.pace = element("span", { class: "quiet" });
    this.lanes = element("div", { class: "lanes" });
    this.order = element("ol", { class: "order", "aria-label": "The order of finishing" });
    box.replaceChildren(element("p", { class: "timing" }, this.clock, this.pace), this.lanes, this.order);
    this.panels = [];
    this.finish = null;
    new ResizeObserver(() => requestAnimationFrame(() => this.arrange())).observe(box);
    addEventListener("resize", () => this.arrange());
  }

  // Takes about so many seconds. With none, it shows how the round ended. Resolves when it stops.
  play(round, seconds) {
    this.stop();
    for (const { view } of this.panels) view.dispose();
    this.panels = round.runs.map((run) => new Lane(run));
    this.lanes.replaceChildren(...this.panels.map(({ card }) => card));
    this.arrange();
    // Waiting for a bot that ran out of time would leave the others no time to be seen.
    const inTime = round.runs.filter(({ outcome }) => outcome !== "timeout");
    const micros = Math.max(1, ...(inTime.some((run) => run.micros) ? inTime : round.runs).map((run) => run.micros));
    const factor = roundedDown((seconds * 1e6) / micros);
    this.pace.textContent = seconds ? paceOf(factor) : "";
    const lasts = (micros * factor) / 1000;
    const began = performance.now();
    return new Promise((resolve) => {
      const frame = () => {
        this.show(Math.min(micros, (1000 * (performance.now() - began)) / factor), false);
        this.frame = requestAnimationFrame(frame);
      };
      // A hidden tab draws no frames, so a timer ends it.
      this.timer = setTimeout(() => this.stop(), lasts);
      this.finish = () => {
        this.show(micros, true);
        resolve();
      };
      if (seconds) frame();
      else this.stop();
    });
  }

  stop() {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.timer);
    this.finish?.();
    this.finish = null;
  }

  show(micros, isOver) {
    this.clock.textContent = inMicros(micros);
    for (const panel of this.panels) panel.show(isOver ? Infinity : micros, isOver);
    const placed = this.panels.filter(({ run, hasEnded }) => run.place && hasEnded).map(({ run }) => run);
    if (placed.length === this.order.children.length && micros) return;
    placed.sort((a, b) => a.place - b.place);
    const item = ({ place, bot, result }) => element("li", {}, element("b", {}, `${place}. ${bot}`), ` ${result}`);
    this.order.replaceChildren(...placed.map(item));
  }

  // Chooses the number of columns that makes the boards largest.
  arrange() {
    const width = this.lanes.clientWidth;
    if (!width || !this.panels.length) return;
    const { solution } = this.panels[0].run;
    const [across, down] = [solution[0].length, solution.length];
    const em = parseFloat(getComputedStyle(this.panels[0].caption).fontSize);
    const widthOfOne = (columns) => (width + GAP) / columns - GAP - EDGES;
    const isNarrow = (columns) => widthOfOne(columns) < CAPTION_IN_EMS * em;
    const cellWith = (columns) => {
      const rows = Math.ceil(this.panels.length / columns);
      const caption = (isNarrow(columns) ? 2.6 : 1.5) * em;
      const height = (this.roomBelow(this.lanes) + GAP) / rows - GAP - EDGES - caption;
      return Math.min(widthOfOne(columns) / across, Math.max(height / down, NARROWEST_BOARD / across), LARGEST_CELL);
    };
    const choices = this.panels.map((_, i) => i + 1);
    const columns = choices.reduce((best, each) => (Math.floor(cellWith(each)) >= Math.floor(cellWith(best)) ? each : best));
    this.lanes.style.setProperty("--columns", columns);
    this.lanes.classList.toggle("narrow", isNarrow(columns));
    for (const { view } of this.panels) {
      view.limits.maxCell = cellWith(columns);
      view.paint();
    }
  }
}

class Lane {
  constructor(run) {
    this.run = run;
    this.view = new BoardView({ maxHeight: Infinity });
    this.result = element("span", {});
    this.caption = element("div", { class: "caption" }, element("b", { title: run.bot }, run.bot), this.result);
    this.card = element("div", { class: "lane" }, this.caption, this.view.box);
    this.step = this.hasEnded = null;
  }

  show(micros, isOver) {
    const { times, steps, moves, outcome, place, result, solution } = this.run;
    const step = steps[times.findLastIndex((time) => time <= micros)] ?? 0;
    const hasEnded = isOver || (micros >= this.run.micros && outcome !== "timeout");
    if (step === this.step && hasEnded === this.hasEnded) return;
    [this.step, this.hasEnded] = [step, hasEnded];
    const [, x, y] = moves[step - 1] ?? [];
    this.view.show(layoutAfter(this.run, step), { hit: step && solution[y][x] === "X" ? [x, y] : null });
    this.result.textContent = hasEnded ? (place ? `${ordinal(place)}, ${result}` : result) : "";
    this.result.className = place ? "won" : "lost";
    this.card.classList.toggle("first", hasEnded && place === 1);
    this.card.classList.toggle("absent", outcome === "forfeit");
  }
}

const ENDINGS = { one: "st", two: "nd", few: "rd", other: "th" };
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });
const ordinal = (place) => `${place}${ENDINGS[ordinals.select(place)]}`;

function roundedDown(factor) {
  if (!factor) return 0;
  const scale = 10 ** Math.floor(Math.log10(factor));
  return ROUND_FACTORS.findLast((each) => each * scale <= factor * 1.000001) * scale;
}

function paceOf(factor) {
  if (factor === 1) return "in real time";
  return factor > 1 ? `slowed ${factor < 10 ? factor : count(factor)} times` : `sped up ${+(1 / factor).toPrecision(2)} times`;
}

function inMicros(micros) {
  if (micros < 1e3) return `${Math.round(micros)} µs`;
  return micros < 1e6 ? `${(micros / 1e3).toFixed(2)} ms` : `${(micros / 1e6).toFixed(2)} s`;
}

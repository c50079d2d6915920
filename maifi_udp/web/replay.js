// Steps through recorded games, one or two side by side.
import { byId, element } from "maifi/dom.js";
import { patch } from "maifi/patch.js";
import { RunPanel } from "maifi/run.js";

const STEP_MS = 160;
// Of the window's height, so that the buttons and every board are in sight together.
const HEIGHT_FOR_BOARDS = 0.52;
const WIDEST_FOR_A_PHONE_TO_PAIR = 12;
const phone = matchMedia("(max-width: 700px)");

export class ReplayViewer {
  // `onChoice` gets the key of the sample that the reader picks, and must offer that one.
  constructor(onChoice) {
    this.sample = null;
    this.panels = [];
    this.timer = null;
    this.scrub = byId("scrub");
    const jumps = {
      first: () => 0,
      back: () => this.step - 1,
      forward: () => this.step + 1,
      last: () => this.lastStep,
      guess: () => this.beforeGuesses.find((step) => step > this.step) ?? this.beforeGuesses[0],
      parting: () => this.sample.parting,
      fatal: () => this.fatalRun.fatal,
    };
    for (const [id, target] of Object.entries(jumps)) byId(id).onclick = () => this.jump(target());
    this.scrub.oninput = () => this.jump(this.step);
    byId("run").onclick = () => (this.timer ? this.pause() : this.play());
    byId("sample").onchange = () => onChoice(byId("sample").value);
    phone.addEventListener("change", () => this.sample && this.open(this.sample, this.step));
  }

  get step() {
    return Number(this.scrub.value);
  }

  get lastStep() {
    return Number(this.scrub.max);
  }

  // Lists these samples, and opens the one with this key. `bot` names whose view this is, if anyone's,
  // and `names` has all the bots in rank order.
  offer(samples, key, bot, names) {
    // A live report's samples change, and that must not interrupt a replay.
    const stays = this.sample && this.offered === location.hash;
    const listed = stays ? [this.sample, ...samples.filter((each) => each.key !== this.sample.key)] : samples;
    const groups = grouped(listed, bot, names);
    const chosen = stays ? this.sample : (listed.find((each) => each.key === key) ?? groups[0]?.[1][0]);
    this.offered = location.hash;
    byId("viewer").hidden = !chosen;
    const option = (each) => element("option", { value: each.key, "data-key": each.key }, titleOf(each));
    patch(byId("sample"), ...groups.map(([label, own]) => element("optgroup", { label, "data-key": label }, ...own.map(option))));
    byId("sample").value = chosen?.key;
    // A loss opens at its end, which is what the reader came for.
    if (!stays) this.open(chosen, chosen?.kind ? (chosen.runs[0].fatal ?? chosen.runs[0].moves.length) : 0);
  }

  open(sample, step) {
    this.pause();
    this.sample = sample;
    if (!sample) return;
    const { runs, parting, remark } = sample;
    const isStacked = phone.matches && runs[0].solution[0].length > WIDEST_FOR_A_PHONE_TO_PAIR;
    const heightShare = HEIGHT_FOR_BOARDS / (isStacked ? runs.length : 1);
    const onPoint = (text) => (byId("pointed").textContent = text);
    for (const { view } of this.panels) view.dispose();
    this.panels = runs.map((run) => new RunPanel(sample, run, { heightShare, onPoint }));
    byId("runs").replaceChildren(...this.panels.map(({ panel }) => panel));
    byId("commentary").replaceChildren(...this.panels.map(({ words }) => words));
    byId("viewer").classList.toggle("stacked", isStacked);
    byId("sample-remark").textContent = remark ?? "";

    this.fatalRun = runs.find((run) => run.fatal);
    this.beforeGuesses = runs.flatMap((run) => run.guesses.map(({ move }) => move - 1)).sort((a, b) => a - b);
    byId("fatal").hidden = !this.fatalRun;
    byId("parting").hidden = byId("on-parting").hidden = !parting;
    byId("guess").hidden = !this.beforeGuesses.length;
    byId("landmarks").replaceChildren(...(parting ? [element("option", { value: parting })] : []));
    this.scrub.max = Math.max(...runs.map((run) => run.moves.length));
    this.show(step);
  }

  jump(step) {
    this.pause();
    this.show(step);
    byId("theatre").scrollIntoView({ block: "nearest" });
  }

  show(step) {
    this.scrub.value = step;
    for (const panel of this.panels) panel.show(this.step);
  }

  play() {
    this.jump(this.step === this.lastStep ? 0 : this.step);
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

function titleOf({ title, kind, runs }) {
  const [a, b] = runs;
  return b ? `${title}: ${a.bot} won, ${b.bot} lost` : `${title}: ${a.bot}, ${kind ?? "won"}`;
}

// Pairs of a heading and its samples by game. A bot's own view starts with its own games.
function grouped(samples, bot, names) {
  const rankOf = ({ runs }) => names.indexOf(runs[0].bot);
  const heading = ({ runs: [a, b] }) => (b ? `${a.bot} won, and ${b.bot} lost` : a.bot);
  const isSecondary = ({ runs }) => runs.length === (bot ? 2 : 1);
  const inOrder = [...samples].sort(
    (a, b) => isSecondary(a) - isSecondary(b) || rankOf(a) - rankOf(b) || heading(a).localeCompare(heading(b)) || a.game - b.game,
  );
  const groups = new Map(inOrder.map((sample) => [heading(sample), []]));
  for (const sample of inOrder) groups.get(heading(sample)).push(sample);
  return [...groups];
}

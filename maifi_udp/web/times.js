// The report's plots of time, on a logarithmic axis of microseconds.
import { element, named, svgElement } from "maifi/dom.js";
import { axisNames, axisRow, axisTicks, row, share } from "maifi/plot.js";

const MOST_NAMED = 30;
const MOST_TIME_LABELS = 4;
const UNITS = ["µs", "ms", "s"];

// Each bot's win rate against its time for a win. The names stand beside the plot, in rows of one
// height, with a line to each dot. So they cannot cover each other, and none is cut short.
export function plotTradeOff(bots) {
  if (!bots.length) return [];
  const axis = timeAxis(bots.map(({ time }) => time.micros));
  const rates = bots.map((bot) => 100 * bot.win_rate);
  const ticks = axisTicks(Math.max(0, Math.min(...rates) - 1), Math.min(100, Math.max(...rates) + 1));
  const y = (percent) => `${100 - share(percent, ticks)}%`;
  const dotOf = ({ time, win_rate }) => [`${axis.place(time.micros)}%`, y(100 * win_rate)];
  const kind = ({ name, time }) => ({ class: time.is_unbeaten ? "unbeaten" : "beaten", "data-key": name });

  const labelled = bots
    .filter(({ time }, index) => time.is_unbeaten || index < MOST_NAMED)
    .sort((a, b) => b.win_rate - a.win_rate || a.time.micros - b.time.micros);
  const pointers = labelled.map((bot, index) => {
    const [x1, y1] = dotOf(bot);
    return svgElement("line", { class: "pointer", x1, y1, x2: "108%", y2: `${(100 * (index + 0.5)) / labelled.length}%` });
  });
  const dots = bots.toSorted((a, b) => a.time.is_unbeaten - b.time.is_unbeaten).map((bot) => {
    const [cx, cy] = dotOf(bot);
    return svgElement("circle", { cx, cy, r: 5, ...kind(bot) }, svgElement("title", {}, `${bot.name} ${bot.time.in_words}`));
  });
  const chart = svgElement(
    "svg",
    { role: "img", "aria-label": "Each bot's win rate against its median time for a win" },
    ...ticks.flatMap((t) => [
      svgElement("line", { class: "grid", x1: 0, x2: "100%", y1: y(t), y2: y(t) }),
      svgElement("text", { class: "side", x: -8, y: y(t) }, `${t}%`),
    ]),
    ...axis.grid(),
    ...axis.labels({ y: "100%", dy: 20 }),
    ...axisNames("time for a typical win", "win rate"),
    ...pointers,
    ...dots,
  );
  const label = (bot) => element("li", kind(bot), element("span", {}, ...named(bot.name)), " ", element("small", {}, bot.time.in_words));
  const rest = labelled.length < bots.length ? "Only the leaders and the filled dots are named. Point at any other dot for its name." : "";
  return [
    element("div", { class: "trade-off" }, element("div", {}, chart), element("ul", {}, ...labelled.map(label))),
    element("p", { class: "quiet" }, rest),
  ];
}

// One row for each bot. Its figures are the percentiles 1, 25, 50, 75 and 99.
export function plotMoveTimes(bots) {
  if (!bots.length) return [];
  const axis = timeAxis(bots.flatMap(({ moves }) => moves.micros));
  const rows = bots.map(({ name, moves }) => {
    const [lowest, low, median, high, highest] = moves.micros.map((micros) => `${axis.place(micros)}%`);
    return row(
      name,
      moves.in_words,
      svgElement("title", {}, moves.in_words),
      ...axis.grid(),
      svgElement("line", { class: "whisker", x1: lowest, x2: highest, y1: "50%", y2: "50%" }),
      svgElement("line", { class: "interval", x1: low, x2: high, y1: "50%", y2: "50%" }),
      svgElement("circle", { cx: median, cy: "50%", r: 4 }),
    );
  });
  return [...rows, axisRow("time for a move", axis.labels({ y: 16 }))];
}

// The powers of ten that span these times.
function timeAxis(times) {
  const power = (micros) => Math.log10(Math.max(1, micros));
  const first = Math.floor(power(Math.min(...times)));
  const last = Math.max(first + 1, Math.ceil(power(Math.max(...times))));
  const powers = Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const at = (p) => `${share(p, powers)}%`;
  const inWords = (p, unit = Math.min(2, Math.floor(p / 3))) => `${10 ** (p - 3 * unit)} ${UNITS[unit]}`;
  return {
    place: (micros) => share(power(micros), powers),
    grid: () => powers.map((p) => svgElement("line", { class: "grid", x1: at(p), x2: at(p), y1: 0, y2: "100%" })),
    labels: (height) => powers.filter((_, i) => i % Math.ceil(powers.length / MOST_TIME_LABELS) === 0).map((p) => svgElement("text", { x: at(p), ...height }, inWords(p))),
  };
}

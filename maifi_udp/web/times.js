// The report's plots of time, on a logarithmic axis of microseconds.
import { element, svgElement } from "maifi/dom.js";
import { axisNames, axisRow, axisTicks, row, share } from "maifi/plot.js";

// With more bots than this, or with no room for it, one that is beaten is named only when it is pointed at.
const MOST_NAMED = 12;
const LONGEST_LABEL = 18;
const UNITS = ["µs", "ms", "s"];

// Each bot's win rate against its median time for a game.
export function plotTradeOff(bots) {
  if (!bots.length) return [];
  const axis = timeAxis(bots.map(({ time }) => time.micros));
  const rates = bots.map((bot) => 100 * bot.win_rate);
  const ticks = axisTicks(Math.max(0, Math.min(...rates) - 1), Math.min(100, Math.max(...rates) + 1));
  const y = (percent) => 100 - share(percent, ticks);

  const placed = [];
  const dots = bots.map(({ name, time, win_rate, rate_in_words }) => {
    const [cx, cy] = [axis.place(time.micros), y(100 * win_rate)];
    const short = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL)}…` : name;
    // A label goes below those that it would cover.
    const covered = placed.filter(([x, height]) => Math.abs(x - cx) < 20 && Math.abs(height - cy) < 5).length;
    const isNamed = time.is_unbeaten || (bots.length <= MOST_NAMED && covered < 2);
    if (isNamed) placed.push([cx, cy]);
    const toTheLeft = cx > 60;
    const side = { class: toTheLeft ? "label end" : "label", dx: toTheLeft ? -11 : 11, dy: 13 * covered };
    return svgElement(
      "g",
      { class: time.is_unbeaten ? "unbeaten" : "beaten", "data-key": name },
      svgElement("title", {}, `${name}: wins ${rate_in_words}; ${time.in_words} a game`),
      svgElement("circle", { cx: `${cx}%`, cy: `${cy}%`, r: 5 }),
      svgElement("text", { x: `${cx}%`, y: `${cy}%`, ...side }, isNamed ? short : ""),
    );
  });
  const chart = svgElement(
    "svg",
    { role: "img", "aria-label": "Each bot's win rate against its median time for a game" },
    ...ticks.flatMap((t) => [
      svgElement("line", { class: "grid", x1: 0, x2: "100%", y1: `${y(t)}%`, y2: `${y(t)}%` }),
      svgElement("text", { class: "side", x: -8, y: `${y(t)}%` }, `${t}%`),
    ]),
    ...axis.grid(),
    ...axis.labels({ y: "100%", dy: 20 }),
    ...axisNames("time for a typical game", "win rate"),
    ...dots,
  );
  return [element("div", { class: "trade-off" }, chart)];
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
    labels: (height) => powers.map((p) => svgElement("text", { x: at(p), ...height }, inWords(p))),
  };
}

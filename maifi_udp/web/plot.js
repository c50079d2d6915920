// The report's plots. Their places are percentages, so they fit any width with no redrawing.
import { count, element, named, svgElement } from "maifi/dom.js";

const MOST_TICK_GAPS = 5;
// The first intervals are very wide. The scale fits those from this share of the games on.
const SHARE_OFF_THE_SCALE = 0.15;

const TICK_LABELS = {
  percent: (tick) => `${+(100 * tick).toPrecision(9)}%`,
  score: String,
  lead: (tick) => (tick > 0 ? `+${tick}` : String(tick)),
};

// Dots on their 95% intervals, with a row for each. The scale is one of TICK_LABELS, and the axis fits `spanned`.
export function plotIntervals(rows, axisName, scale, spanned = rows) {
  if (!rows.length) return [];
  const ends = [...spanned.flatMap(({ ci95 }) => ci95), ...(scale === "lead" ? [0] : [])];
  const ticks = axisTicks(Math.min(...ends), Math.max(...ends));
  const place = (value) => `${share(value, ticks)}%`;
  const gridLine = (t) => svgElement("line", { class: scale === "lead" && !t ? "zero" : "grid", x1: place(t), x2: place(t), y1: 0, y2: "100%" });
  const drawn = rows.map(({ name, value, ci95: [low, high], in_words, is_best }) => {
    const interval = svgElement("line", { class: "interval", x1: place(low), x2: place(high), y1: "50%", y2: "50%" });
    const dot = svgElement("circle", { cx: place(value), cy: "50%", r: is_best ? 6 : 4 });
    const shown = row(name, in_words, ...ticks.map(gridLine), interval, dot);
    shown.firstChild.append(" ", element("small", {}, in_words));
    shown.classList.toggle("best", Boolean(is_best));
    return shown;
  });
  return [...drawn, axisRow(axisName, ticks.map((t) => svgElement("text", { x: place(t), y: 16 }, TICK_LABELS[scale](t))))];
}

// One bot's lead over another as games accumulate. Each point is [games, lead, low, high].
export function plotLead({ a, b, history, margin, unit }) {
  const games = history.at(-1)[0];
  const fitted = history.filter(([played]) => played >= SHARE_OFF_THE_SCALE * games).flatMap((point) => point.slice(2));
  const ticks = axisTicks(Math.min(-margin, ...fitted), Math.max(margin, ...fitted));
  const x = (played) => (100 * played) / games;
  const y = (points) => 100 - share(points, ticks);
  const line = (points, column) => points.map((point) => `${x(point[0])},${y(point[column])}`).join(" ");
  const level = (t) => ({ x1: 0, x2: "100%", y1: `${y(t)}%`, y2: `${y(t)}%` });

  const shapes = svgElement(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svgElement("rect", { class: "margin", y: y(margin), width: 100, height: y(-margin) - y(margin) }),
    svgElement("polygon", { points: `${line(history, 2)} ${line([...history].reverse(), 3)}` }),
    svgElement("polyline", { points: line(history, 1) }),
  );
  const counts = axisTicks(0, games).filter((played) => played <= games && Number.isInteger(played));
  const chart = svgElement(
    "svg",
    { role: "img", "aria-label": `The lead of ${a} over ${b}, and its interval, as games accumulate` },
    ...ticks.flatMap((t) => [
      svgElement("line", { class: t ? "grid" : "zero", ...level(t) }),
      svgElement("text", { class: "side", x: -6, y: `${y(t)}%` }, TICK_LABELS.lead(t)),
    ]),
    ...counts.map((played) => svgElement("text", { x: `${x(played)}%`, y: "100%", dy: 18 }, count(played))),
    ...axisNames("games played", `lead, ${unit}`),
    shapes,
  );
  const caption =
    `The line is the lead of ${a} over ${b}, and the blue band is its 95% interval. ` +
    "The grey band around 0 is the margin, a lead too small to matter.";
  return [element("div", { class: "lead" }, chart), element("p", { class: "quiet" }, caption)];
}

export const row = (name, label, ...shapes) =>
  element(
    "div",
    { class: "plot-row", "data-key": name },
    element("span", {}, ...named(name)),
    svgElement("svg", { role: "img", "aria-label": label }, ...shapes),
  );

export const axisRow = (name, labels) =>
  element(
    "div",
    { class: "plot-row axis" },
    element("span", {}),
    svgElement("svg", { "aria-hidden": true }, ...labels, svgElement("text", { class: "axis-name", x: "50%", y: 36 }, name)),
  );

// For a chart with room around it. The upright axis is named above itself, so that it reads level.
export const axisNames = (across, up) => [
  svgElement("text", { class: "axis-name", x: "50%", y: "100%", dy: 38 }, across),
  svgElement("text", { class: "axis-name upright", x: -40, y: -18 }, up),
];

export const share = (value, ticks) => (100 * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);

// Round numbers that span the range.
export function axisTicks(low, high) {
  const gaps = (step) => Math.max(1, Math.ceil(high / step) - Math.floor(low / step));
  const unit = 10 ** Math.floor(Math.log10((high - low || 1) / MOST_TICK_GAPS));
  const step = [1, 2, 2.5, 5, 10, 20].map((times) => times * unit).find((each) => gaps(each) <= MOST_TICK_GAPS);
  return Array.from({ length: gaps(step) + 1 }, (_, i) => +((Math.floor(low / step) + i) * step).toPrecision(9));
}

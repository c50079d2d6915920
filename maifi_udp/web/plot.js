// Win rates as dots on their intervals, one row for each bot, on an axis that fits them.
import { element, percent, svgElement } from "maifi/dom.js";

const TICK_STEPS = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25];
const MOST_TICK_GAPS = 5;

export function plotRows(bots) {
  const ticks = axisTicks(Math.min(...bots.map((b) => b.ci95[0])), Math.max(...bots.map((b) => b.ci95[1])));
  const place = (rate) => `${(100 * (rate - ticks[0])) / (ticks.at(-1) - ticks[0])}%`;
  const row = (name, label, ...shapes) =>
    element(
      "div",
      { class: "plot-row" },
      element("span", { title: name }, name),
      svgElement("svg", { role: "img", "aria-label": label }, ...shapes),
    );

  const botRows = bots.map(({ name, games, win_rate: rate, ci95: [low, high] }) =>
    row(
      name,
      `${percent(rate)}, from ${percent(low)} to ${percent(high)}`,
      ...ticks.map((t) => svgElement("line", { class: "grid", x1: place(t), x2: place(t), y1: 0, y2: 28 })),
      svgElement("line", { class: "interval", x1: place(low), x2: place(high), y1: 14, y2: 14 }),
      games ? svgElement("circle", { cx: place(rate), cy: 14, r: 4 }) : "",
    ),
  );
  const labels = ticks.map((t) => svgElement("text", { x: place(t), y: 16 }, `${+(100 * t).toFixed(2)}%`));
  return [...botRows, row("", "win rate axis", ...labels)];
}

function axisTicks(low, high) {
  const gaps = (step) => Math.max(1, Math.ceil(high / step) - Math.floor(low / step));
  const step = TICK_STEPS.find((candidate) => gaps(candidate) <= MOST_TICK_GAPS);
  return Array.from({ length: gaps(step) + 1 }, (_, index) => (Math.floor(low / step) + index) * step);
}

// The score against a varied setting, with a line for each way that all the rest was set.
import { element, svgElement } from "maifi/dom.js";
import { axisNames, axisTicks, share } from "maifi/plot.js";

const COLOURS = 6;
const MOST_LABELS = 8;
// In percent of the width. Lines are moved a little apart, so that their intervals do not overlap.
const INSET = 6;
const SPREAD = 3;

export function plotSweep({ name, is_a_rate, places, lines }) {
  const ends = lines.flatMap(({ points }) => points.flatMap(([, { ci95 }]) => ci95));
  const ticks = axisTicks(Math.min(...ends), Math.max(...ends));
  const x = (place, nudge = 0) => `${INSET + place * (100 - 2 * INSET) + nudge}%`;
  const y = (score) => `${100 - share(score, ticks)}%`;
  const drawn = lines.map(({ points }, index) => {
    const nudge = SPREAD * ((index + 0.5) / lines.length - 0.5);
    const shapes = points.flatMap(([place, { score, ci95, in_words }], i) => {
      const [before, last] = points[i - 1] ?? [place, { score }];
      const across = x(place, nudge);
      return [
        svgElement("line", { class: "link", x1: x(before, nudge), y1: y(last.score), x2: across, y2: y(score) }),
        svgElement("line", { class: "interval", x1: across, x2: across, y1: y(ci95[0]), y2: y(ci95[1]) }),
        svgElement("circle", { cx: across, cy: y(score), r: 4 }, svgElement("title", {}, in_words)),
      ];
    });
    return svgElement("g", { class: `series-${index % COLOURS}` }, ...shapes);
  });
  const step = Math.ceil(places.length / MOST_LABELS);
  const chart = svgElement(
    "svg",
    { role: "img", "aria-label": lines.flatMap(({ points }) => points.map(([, { in_words }]) => in_words)).join("; ") },
    ...ticks.flatMap((t) => [
      svgElement("line", { class: "grid", x1: 0, x2: "100%", y1: y(t), y2: y(t) }),
      svgElement("text", { class: "side", x: -6, y: y(t) }, is_a_rate ? `${+(100 * t).toPrecision(9)}%` : t),
    ]),
    ...places.filter((_, i) => i % step === 0).map(([value, place]) => svgElement("text", { x: x(place), y: "100%", dy: 18 }, value)),
    ...axisNames(name, is_a_rate ? "win rate" : "mean score"),
    ...drawn,
  );
  const legend = lines.map((line, index) => element("li", { class: `series-${index % COLOURS}` }, line.name));
  return element(
    "figure",
    { "data-key": name },
    element("h3", {}, `Score against ${name}`),
    element("div", { class: "sweep" }, chart),
    element("ul", { class: "legend" }, ...legend),
  );
}

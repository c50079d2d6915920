// A league's public page. It asks for the standings again and again, which costs little while they are unchanged.
import { withCopyButton } from "maifi/copy.js";
import { timeLeft } from "maifi/deadline.js";
import { byId, element, pause, percent, svgElement } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { plotIntervals } from "maifi/plot.js";
import { table } from "maifi/table.js";

const REFRESH_MS = 2000;

function render(league) {
  const { title, bots, final, closed, being_scored: beingScored } = league;
  document.title = title;
  fill("title", title);
  fill("table-title", final ? "The final" : "Standings");
  byId("provisional").hidden = final;
  byId("entering").hidden = closed;
  byId("nobody").hidden = bots.length > 0;
  byId("scores").hidden = byId("standings").hidden = !bots.length;

  byId("winners").hidden = !final;
  fill("winners", onTheWinners(league.winners));
  byId("on-reference-bots").hidden = !bots.some((bot) => bot.is_yardstick);

  const entered = bots.filter((bot) => bot.has_entry);
  const columns = Object.keys(entered[0]?.figures ?? {});
  const all = bots.flatMap(({ history }) => history);
  const [times, scores] = [0, 1].map((axis) => all.map((point) => point[axis]).sort((a, b) => a - b));
  const tagOf = (bot) =>
    (bot.disqualified && "disqualified") ||
    (bot.is_yardstick && "reference bot") ||
    (!bot.has_entry && "no entry") ||
    (league.winners.includes(bot.name) && "winner");
  // The final's score is no step in a team's progress, so its table has no such line.
  const rows = bots.map((bot) => {
    const tag = tagOf(bot);
    const label = element("span", {}, bot.name, tag ? element("span", { class: tag === "winner" ? "tag active" : "tag" }, tag) : "");
    const cells = [bot.place ?? "", label, ...columns.map((column) => bot.figures[column] ?? "")];
    if (!final) cells.push(bot.is_yardstick ? "" : progress(bot.history, times, scores));
    return [bot.name, cells];
  });
  fill("standings", ...table(["#", "bot", ...columns, ...(final ? [] : ["progress"])], rows));
  fill("being-scored", beingScored.length ? `A new version is being scored for: ${beingScored.join(", ")}.` : "");
  fill("plot", ...plotIntervals(entered.map(asRow), "mean score", "percent"));

  fill("rules", ...league.rules.map((rule) => element("li", {}, rule)));
  const outcome = final ? ` Its seed was ${league.seed}, and the digest of its records is ${league.digest}.` : "";
  fill("seed", `The SHA-256 of the final's seed is ${league.seed_sha256}.${outcome}`);
  const address = new URL(".", location).href;
  fill("commands", `maifi-udp init my-bot --language python\nMAIFI_TOKEN=your-token maifi-udp submit my-bot --to ${address}`);
}

const asRow = ({ name, score, score_ci95: ci95, figures }) => ({
  name,
  ci95,
  value: score,
  in_words: `${figures.score} (${figures["95% interval"]})`,
});

// A team's scores over time, which end with the one in the table. Every team's line has the same two scales.
function progress(history, times, scores) {
  if (!history.length) return "";
  const place = (value, values) => (value - values[0]) / (values.at(-1) - values[0] || 1);
  const points = history.map(([time, score]) => [4 + 112 * place(time, times), 22 - 18 * place(score, scores)]);
  const label = `Its scores, oldest first: ${history.map(([, score]) => percent(score)).join(", ")}`;
  return svgElement(
    "svg",
    { class: "progress", viewBox: "0 0 120 26", role: "img", "aria-label": label },
    svgElement("title", {}, label),
    svgElement("polyline", { points: points.join(" ") }),
    ...points.map(([cx, cy]) => svgElement("circle", { cx, cy, r: 2 })),
  );
}

function onTheWinners(winners) {
  if (winners.length < 2) return winners.length ? `${winners[0]} wins.` : "No winner is named.";
  return `${new Intl.ListFormat("en").format(winners)} share the win, since the games could not tell them apart.`;
}

withCopyButton(byId("commands"));
for (let league, shown; ; await pause(REFRESH_MS)) {
  const reply = await fetch("api/standings").catch(() => null);
  const text = reply?.ok ? await reply.text().catch(() => null) : null;
  byId("trouble").hidden = text !== null;
  if (text !== null && text !== shown) render((league = JSON.parse((shown = text))));
  if (league) fill("time-left", timeLeft(league));
}

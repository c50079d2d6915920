// A tournament's report. While the tournament runs, the page asks for fresh data.
import { byId, count, element, percent } from "maifi/dom.js";
import { plotRows } from "maifi/plot.js";
import { ReplayViewer } from "maifi/replay.js";

const REFRESH_MS = 1500;
const viewer = new ReplayViewer();

function showReport(data) {
  const { bots } = data;
  const played = bots.reduce((sum, bot) => sum + bot.games, 0);
  const planned = data.games * bots.length;
  const boards = data.independent ? "each bot on boards of its own" : "the same boards for every bot";
  document.title = byId("title").textContent = data.title;
  byId("terms").textContent = `${count(data.games)} games of ${data.board}; ${boards}`;
  byId("progress").textContent =
    played < planned ? `${data.live ? "Running" : "Unfinished"}: ${count(played)} of ${count(planned)} games` : "";
  byId("seed").textContent = data.seed === null ? "" : `Seed: ${data.seed}`;

  fillTable("leaderboard", bots, {
    "Win rate": (bot) => (bot.games ? percent(bot.win_rate) : "–"),
    "95% interval": (bot) => bot.ci95.map(percent).join(" – "),
    Wins: (bot) => count(bot.wins),
    Games: (bot) => count(bot.games),
  });
  const outcomes = Object.keys(bots[0]?.outcomes ?? {});
  fillTable("outcomes", bots, {
    ...Object.fromEntries(outcomes.map((outcome) => [outcome, (bot) => count(bot.outcomes[outcome])])),
    "p50 ms": (bot) => bot.think_ms?.[0].toFixed(1) ?? "–",
    "p99 ms": (bot) => bot.think_ms?.[1].toFixed(1) ?? "–",
  });
  byId("plot").replaceChildren(...(bots.length ? plotRows(bots) : []));
  byId("verdicts").replaceChildren(
    ...data.verdicts.map(({ text, separated }) => element("p", { class: separated ? "separated" : "" }, text)),
    ...bots
      .flatMap((bot) => [
        ...(bot.withdrawal_cause ? [`${bot.name} was withdrawn: ${bot.withdrawal_cause}`] : []),
        ...bot.mishaps,
      ])
      .map((line) => element("p", { class: "withdrawn" }, line)),
  );

  viewer.add(data.samples);
  const embedded = viewer.samples.flatMap((sample) => sample.runs).length;
  byId("sample-note").textContent =
    `This page embeds a sample: ${count(embedded)} replays, of ${count(played)} games played. ` +
    "The command maifi-udp replay shows any other.";
  if (data.live) setTimeout(refresh, REFRESH_MS);
}

function fillTable(id, bots, columns) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const figures = (bot) => Object.values(columns).map((figure) => figure(bot));
  byId(id).replaceChildren(
    element("thead", {}, row("th", ["#", "Bot", ...Object.keys(columns)])),
    element("tbody", {}, ...bots.map((bot, index) => row("td", [index + 1, bot.name, ...figures(bot)]))),
  );
}

async function refresh() {
  try {
    showReport(await (await fetch("report.json")).json());
  } catch {
    byId("progress").textContent = "The runner has stopped; these are the last results that it sent.";
  }
}

showReport(JSON.parse(byId("data").textContent));

// A tournament's report: all the bots, or one. While the tournament runs, it asks for fresh data.
// The address says what is shown, so Back and a shared link both work: #stage=NAME&bot=NAME&replay=KEY.
import { byId, counted, element, pause } from "maifi/dom.js";
import { patch } from "maifi/patch.js";
import { plotLead, plotRates } from "maifi/plot.js";
import { plotSweep } from "maifi/sweep.js";
import { table } from "maifi/table.js";
import { plotMoveTimes, plotTradeOff } from "maifi/times.js";
import { ReplayViewer } from "maifi/replay.js";

const RETRY_MS = 1000;
const PLOTS_OPEN_AT_FIRST = 2;

let data = JSON.parse(byId("data").textContent);
let isCutOff = false;

const wanted = (name) => new URLSearchParams(location.hash.slice(1)).get(name);
// A link keeps the stage, unless it names another.
const address = (fields) =>
  `#${new URLSearchParams(Object.entries({ stage: wanted("stage"), ...fields }).filter(([, value]) => value))}`;
const link = (fields, text, attributes) => element("a", { href: address(fields), ...attributes }, text);
const fill = (id, ...children) => patch(byId(id), ...children);
const viewer = new ReplayViewer((replay) => (location.hash = address({ bot: wanted("bot"), replay })));

function render() {
  const shown = data.tables.find(({ stage }) => stage === wanted("stage")) ?? data.tables[0];
  const bot = shown.bots.find(({ name }) => name === (data.only ?? wanted("bot")));
  const isWhole = shown === data.tables[0] && data.tables.length > 1;
  const inStage = (things) => things.filter(({ stage }) => isWhole || stage === shown.stage);
  showHeader(shown);
  byId("overview").hidden = Boolean(bot);
  byId("bot").hidden = !bot;
  if (bot) showBot(bot, shown.columns, inStage(new Map(data.losses).get(bot.name)), isWhole);
  else showOverview(shown, isWhole);
  showMoveTimes((bot ? [bot] : shown.bots).filter(({ moves }) => moves), shown.time_caveats);
  fill("time-verdicts", ...(bot ? [] : shown.time_verdicts).map((line) => element("p", {}, line)));
  showVerdicts(inStage(data.verdicts).filter(({ a, b }) => !bot || [a, b].includes(bot.name)));

  const samples = inStage(data.samples).filter(({ runs }) => !bot || runs.some((run) => run.bot === bot.name));
  viewer.offer(samples, wanted("replay"), bot?.name, shown.bots.map(({ name }) => name));
  const held = `This page holds ${counted(samples.length, "replay")}${bot ? " of this bot" : ""}.`;
  fill("sample-note", data.only ? held : `${held} The command maifi-udp replay shows any other game.`);
}

function showHeader(shown) {
  const boards = data.independent ? "each bot on boards of its own" : "the same boards for every bot";
  const state = data.edition ? "Running" : data.complete ? "Finished" : "Unfinished";
  const doubt = isCutOff ? ". The runner does not answer; trying again." : "";
  document.title = data.title;
  fill("title", data.title);
  const hasStages = data.tables.length > 1;
  const tab = (each) => link({ stage: each.stage, bot: wanted("bot") }, each.stage ?? "All stages", { "aria-current": each === shown });
  fill("terms", [...(hasStages ? [] : shown.terms), ...(data.only ? [] : [boards])].join("; "));
  fill("stages", ...(hasStages ? data.tables.map(tab) : []));
  fill("stage-terms", ...(hasStages ? shown.terms.map((line) => element("p", {}, line)) : []));
  fill("progress", `${isCutOff ? "Last seen" : state}: ${data.progress}${doubt}`);
  fill("seed", data.seed === null ? "" : `Seed: ${data.seed}`);
  fill("save-command", data.save ?? "");
  byId("save").hidden = !data.save;
}

function showOverview({ bots, columns, time_caveats }, isWhole) {
  const rows = bots.map(({ name, rank, figures }) => [name, [rank, link({ bot: name }, name), ...figures]]);
  fill("leaderboard", ...table(["#", "bot", ...columns], rows));
  fill("remarks", ...remarks(bots.flatMap((bot) => bot.remarks)));
  fill("curves", ...data.sweeps.map(plotSweep));
  byId("sweeps").hidden = !data.sweeps.length;
  fill("plot", ...plotRates(bots));
  byId("rates").hidden = isWhole; // One rate over unlike stages would mean little.
  const timed = bots.filter(({ time }) => time);
  fill("trade-off", ...plotTradeOff(timed));
  fill("trade-off-caveats", ...quietly(time_caveats));
  byId("speed").hidden = isWhole || !timed.length;
}

function showMoveTimes(bots, caveats) {
  fill("spreads", ...plotMoveTimes(bots));
  fill("time-caveats", ...quietly(caveats));
  byId("move-times").hidden = !bots.length;
}

function showBot({ name, rank, figures, remarks: lines }, columns, losses, isWhole) {
  const figure = (term, text) => element("div", {}, element("dt", {}, term), element("dd", {}, text || "none"));
  fill("way-back", ...(data.only ? [] : [link({}, "‹ All bots")]));
  fill("bot-name", name);
  fill("bot-figures", ...(data.entrants > 1 ? [figure("rank", `${rank} of ${data.entrants}`)] : []), ...columns.map((column, i) => figure(column, figures[i])));

  const held = new Set(data.samples.map(({ key }) => key));
  const rows = losses.map(({ stage, kind, why, games, points, numbers, replays }) => {
    const replay = replays.find((key) => held.has(key));
    const toReplay = replay ? link({ bot: name, replay }, `game ${parseInt(replay)}`) : "";
    return [`${stage} ${kind} ${why}`, [kind, why, ...(isWhole ? [stage] : []), games, points, numbers, toReplay]];
  });
  fill("losses", ...table(["loss", "why", ...(isWhole ? ["stage"] : []), "games", "points", "which games", "replay"], rows));
  byId("losses").hidden = !rows.length;
  byId("no-losses").hidden = rows.length > 0;
  fill("bot-remarks", ...remarks(lines));
  fill("output-lines", data.output?.join("\n") ?? "");
  byId("output").hidden = !data.output?.length;
}

function showVerdicts(verdicts) {
  byId("comparisons").hidden = !verdicts.length;
  byId("fixed-count").hidden = data.until_decided;
  byId("for-speed").hidden = !data.is_a_race;
  const panels = verdicts.map((verdict, index) =>
    element(
      "details",
      {
        "data-key": JSON.stringify([verdict.stage, ...[verdict.a, verdict.b].sort()]),
        class: verdict.separated ? "separated" : "",
        ...(index < PLOTS_OPEN_AT_FIRST && { open: "" }),
      },
      element("summary", {}, verdict.stage ? `${verdict.stage}: ${verdict.text}` : verdict.text),
      ...(verdict.history.length > 1 ? plotLead(verdict) : []),
    ),
  );
  fill("before-verdicts", ...data.before_verdicts.map((line) => element("p", {}, line)));
  fill("verdicts", ...panels);
}

const quietly = (lines) => lines.map((line) => element("p", { class: "quiet" }, line));
const remarks = (lines) => lines.map((line) => element("p", { class: "remark" }, line));

async function follow() {
  while (data.edition) {
    try {
      const reply = await fetch(`report.json?after=${data.edition}`, { cache: "no-store" });
      if (!reply.ok) throw new Error(reply.statusText);
      data = await reply.json();
      isCutOff = false;
    } catch {
      isCutOff = true;
    }
    render();
    if (isCutOff) await pause(RETRY_MS);
  }
}

addEventListener("hashchange", () => {
  getSelection().removeAllRanges();
  render();
  if (wanted("replay")) byId("viewer").scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
});
// What was held back while it was selected may be the final figure.
document.addEventListener("selectionchange", () => data.save && getSelection().isCollapsed && render());
render();
if (wanted("replay")) byId("viewer").scrollIntoView();
follow();

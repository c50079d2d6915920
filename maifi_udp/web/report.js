// A tournament's report: all the bots, or one. While the tournament runs, it asks for fresh data.
import { address, followTheAddress, go, link, notePlace, wanted } from "maifi/address.js";
import { showBot } from "maifi/bot.js";
import { byLesson, offer, offerPartners } from "maifi/chooser.js";
import { withCopyButton } from "maifi/copy.js";
import { byId, capitalised, counted, element, named, paragraphs, pause } from "maifi/dom.js";
import { paired, partners } from "maifi/pairing.js";
import { fill } from "maifi/patch.js";
import { plotIntervals, plotLead } from "maifi/plot.js";
import { ReplayViewer } from "maifi/replay.js";
import { showRounds } from "maifi/rounds.js";
import { table } from "maifi/table.js";
import { plotMoveTimes, plotTradeOff } from "maifi/times.js";

const RETRY_MS = 1000;
const PLOTS_OPEN_AT_FIRST = 2;

const viewer = new ReplayViewer(notePlace);
let data = JSON.parse(byId("data").textContent);
let isCutOff = false;

function render() {
  const shown = data.tables.find(({ stage }) => stage === wanted("stage")) ?? data.tables[0];
  const bot = shown.bots.find(({ name }) => name === (data.only ?? wanted("bot")));
  const isWhole = shown === data.tables[0] && data.tables.length > 1;
  const inStage = (things) => things.filter(({ stage }) => isWhole || stage === shown.stage);
  showHeader(shown, bot);
  byId("overview").hidden = Boolean(bot);
  byId("bot").hidden = !bot;
  if (bot) showBot(data, bot, shown.columns, inStage(new Map(data.losses).get(bot.name)), isWhole);
  else showOverview(shown, isWhole);
  showTimes(bot ? [bot] : shown.bots, shown, isWhole);
  // In a long table the groups say all this, and each bot's own view has its verdicts.
  const isGrouped = !bot && shown.groups.length > 0;
  const verdicts = inStage(data.verdicts).filter(({ a, b }) => !bot || [a, b].includes(bot.name));
  showVerdicts(isGrouped ? [] : verdicts, shown.before_verdicts, bot ? [] : shown.time_verdicts);
  fill("before-groups", ...paragraphs(isGrouped ? shown.before_verdicts : [], "remark"));
  showReplays(inStage(data.samples).filter((each) => !bot || each.bot === bot.name), shown, bot);
}

function showHeader(shown, bot) {
  const hasStages = data.tables.length > 1;
  document.title = data.title;
  fill("title", data.title);
  fill("summary", `${hasStages && shown.stage ? `The stage ${shown.stage}: ` : ""}${(bot ?? shown).summary}`);

  const state = data.edition ? "Running" : data.complete ? "Finished" : "Provisional";
  fill("progress", isCutOff ? `Last seen: ${shown.progress}. The runner does not answer; trying again.` : `${state}: ${shown.progress}`);
  byId("progress").className = data.complete && !isCutOff ? "status" : "status unsettled";
  const boards = data.independent ? "Each bot has boards of its own." : "Every bot plays the same boards.";
  fill("settings", ...paragraphs([...shown.stages, ...(data.only || data.entrants < 2 ? [] : [boards])]));

  const tab = (each) => link({ stage: each.stage, bot: wanted("bot") }, each.stage ?? "All stages", { "aria-current": each === shown });
  fill("stages", ...(hasStages ? data.tables.map(tab) : []));
  const unknown = { stage: shown.stage, bot: bot?.name };
  const missing = Object.keys(unknown).filter((what) => wanted(what) && wanted(what) !== unknown[what]);
  fill("missing", ...paragraphs(missing.map((what) => `This report has no ${what} called ${wanted(what)}.`), "remark"));

  fill("source", data.file ? `From the results file ${data.file}.` : "");
  fill("seed", data.seed === null ? "" : `Seed: ${data.seed}`);
  byId("saved").hidden = !data.saved;
  byId("saved-where").hidden = !data.saved?.address;
  fill("saved-address", data.saved?.address ?? "");
  fill("saved-problem", data.saved?.problem ?? "");
}

function showOverview({ bots, groups, columns, remarks, stage, mean, scale }, isWhole) {
  const byName = new Map(bots.map((bot) => [bot.name, bot]));
  const row = ({ name, rank, figures }) => [`bot ${name}`, [rank ?? "", link({ bot: name }, name), ...figures]];
  const group = ([heading, names], index) => [
    [`group ${index}`, element("b", { class: "group" }, heading)],
    ...names.map((name) => row(byName.get(name))),
  ];
  fill("leaderboard", ...table(["#", "bot", ...columns], groups.length ? groups.flatMap(group) : bots.map(row)));
  byId("on-groups").hidden = !groups.length;
  fill("remarks", ...paragraphs(remarks, "remark"));
  const [heading = [], ...finalists] = data.final ?? [];
  fill("finalists", ...table(heading, finalists.map(([rank, name, ...figures]) => [name, [rank, element("span", {}, ...named(name)), ...figures]])));
  byId("final").hidden = !data.final;
  const sweeps = data.sweeps.filter((plot) => isWhole || plot.stage === stage);
  fill("curves", ...sweeps.map(plotSweep));
  byId("sweeps").hidden = !sweeps.length;
  const asRow = ({ name, score, ci95, score_in_words }) => ({ name, value: score, ci95, in_words: score_in_words });
  fill("rates-heading", `${capitalised(mean)}s, with 95% intervals`);
  fill("plot", ...plotIntervals(bots.filter(({ rank }) => rank).map(asRow), mean, scale));
  byId("rates").hidden = isWhole; // One rate over unlike stages would mean little.
}

// Plots of one kind share their axis, so that the eye can compare them.
function plotSweep({ title, rows, axis, scale }, _, plots) {
  const alike = plots.filter((plot) => plot.axis === axis).flatMap((plot) => plot.rows);
  return element("figure", { "data-key": title }, element("h3", {}, ...named(title)), ...plotIntervals(rows, axis, scale, alike));
}

function showTimes(bots, { time_caveats: caveats, untimed }, isWhole) {
  const [inGames, inMoves] = ["time", "moves"].map((kind) => bots.filter((bot) => bot[kind]));
  fill("trade-off", ...plotTradeOff(inGames));
  fill("spreads", ...plotMoveTimes(inMoves));
  fill("trade-off-caveats", ...paragraphs([...untimed, ...caveats], "quiet"));
  fill("time-caveats", ...paragraphs(caveats, "quiet"));
  byId("speed").hidden = isWhole || inGames.length < 2;
  byId("move-times").hidden = !inMoves.length;
}

function showVerdicts(verdicts, notes, onTimes) {
  byId("comparisons").hidden = !verdicts.length;
  byId("fixed-count").hidden = data.is_sequential;
  byId("for-speed").hidden = !data.is_scored_for_speed;
  const panels = verdicts.map((verdict, index) => {
    const attributes = {
      "data-key": JSON.stringify([verdict.stage, ...[verdict.a, verdict.b].sort()]),
      class: verdict.separated ? "verdict separated" : "verdict",
    };
    const text = verdict.stage ? `${verdict.stage}: ${verdict.text}` : verdict.text;
    if (verdict.history.length < 2) return element("p", attributes, text);
    const open = index < PLOTS_OPEN_AT_FIRST && { open: "" };
    return element("details", { ...attributes, ...open }, element("summary", {}, text), ...plotLead(verdict));
  });
  fill("before-verdicts", ...paragraphs(notes));
  fill("verdicts", ...panels);
  fill("time-verdicts", ...paragraphs(onTimes));
}

function showReplays(samples, { bots }, bot) {
  const names = bots.map(({ name }) => name);
  const key = wanted("replay");
  // A live report's samples change, and that must not interrupt a replay.
  const found = data.samples.find((each) => each.key === key) ?? byLesson(samples, names)[0];
  const chosen = viewer.sample ?? (found && paired(found, wanted("beside"), data.samples));
  const isMissing = key && key !== chosen?.key;
  fill("no-such-replay", isMissing ? `The link names a replay that this page does not hold${chosen ? ", so another is shown" : ""}.` : "");
  const held = `This page holds ${counted(samples.length, "game")}${bot ? " of this bot" : ""}.`;
  byId("replays").hidden = !chosen && !isMissing;
  fill("sample-note", data.only ? held : `${held} The command maifi-udp replay shows any other.`);
  byId("viewer").hidden = !chosen;
  if (!chosen) return;
  const listed = byLesson([chosen, ...samples.filter((each) => each.key !== chosen.key)], names);
  const placeOnScreen = () => ({ viewerTop: byId("replays").getBoundingClientRect().top });
  const choose = (replay, beside) => go(address({ bot: wanted("bot"), replay, beside }), placeOnScreen());
  offer(listed, chosen, names, (replay) => choose(replay, wanted("beside") === chosen.bot ? null : wanted("beside")));
  offerPartners(partners(chosen, data.samples.filter(({ stage }) => stage === chosen.stage)), chosen, names, choose);
  if (!viewer.sample) viewer.open(chosen);
}

function arrive(place) {
  getSelection().removeAllRanges();
  viewer.close();
  render();
  if (place?.step !== undefined && viewer.sample) viewer.show(place.step);
  const replaysTop = byId("replays").getBoundingClientRect().top + scrollY;
  scrollTo(0, place?.top ?? (wanted("replay") ? replaysTop - (place?.viewerTop ?? 0) : 0));
}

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

// What was held back while it was selected may be the final figure.
document.addEventListener("selectionchange", () => data.saved && getSelection().isCollapsed && render());
withCopyButton(byId("saved-address"));
followTheAddress(arrive, () => ({ top: scrollY, step: viewer.sample ? viewer.step : undefined }));
if (data.match) showRounds(data.match);
follow();

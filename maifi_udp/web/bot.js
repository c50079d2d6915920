// One bot's view in a report: its figures, and why it lost games.
import { link } from "maifi/address.js";
import { byId, capitalised, count, element, paragraphs } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { table } from "maifi/table.js";

export function showBot(data, { name, figures, remarks, marks, points_lost }, columns, losses, isWhole) {
  const figure = (term, text) => element("div", {}, element("dt", {}, term), element("dd", {}, text || "none"));
  fill("way-back", ...(data.only ? [] : [link({}, "‹ All bots")]));
  fill("bot-name", name);
  fill("bot-figures", ...columns.map((column, i) => figure(column, figures[i])));
  fill("alias", data.alias ? `In a public copy of the results, this bot is called ${data.alias}.` : "");
  fill("sum-of-marks", ...paragraphs(marks));
  byId("marks").hidden = !marks.length;

  const held = new Set(data.samples.map(({ key }) => key));
  const toReplay = ({ replays }) => {
    const replay = replays.find((key) => held.has(key));
    return replay ? link({ bot: name, replay }, `game ${parseInt(replay)}`) : "";
  };
  const cells = {
    cause: ({ deed }) => capitalised(deed),
    why: ({ why }) => why,
    ...(isWhole && { stage: ({ stage }) => stage }),
    games: ({ games }) => count(games),
    "of its games": ({ share, share_of_all }) => (isWhole ? share_of_all : share),
    ...(points_lost && { "points lost": ({ points }) => points }),
    "which games": ({ numbers }) => numbers,
    replay: toReplay,
  };
  const rows = losses.flatMap((loss) => {
    // A build that failed has the same log in every stage.
    const isNews = loss.output && losses.find(({ deed, output }) => deed === loss.deed && String(output) === String(loss.output)) === loss;
    const key = `${loss.stage} ${loss.deed} ${loss.why}`;
    const row = [key, Object.values(cells).map((cell) => cell(loss))];
    return isNews ? [row, [`${key} output`, lastWords(loss.output)]] : [row];
  });
  fill("losses", ...table(Object.keys(cells), rows));
  byId("losses").hidden = !rows.length;
  byId("no-losses").hidden = rows.length > 0;
  fill("points-lost", points_lost && rows.length ? `Points lost in all: ${points_lost}` : "");
  fill("bot-remarks", ...paragraphs(remarks, "remark"));
  fill("output-lines", data.output?.join("\n") ?? "");
  byId("output").hidden = !data.output?.length || losses.some(({ output }) => output);
}

const lastWords = (lines) =>
  element(
    "figure",
    { class: "last-words" },
    element("figcaption", { class: "quiet" }, "The last that was printed before this:"),
    element("pre", {}, lines.join("\n")),
  );

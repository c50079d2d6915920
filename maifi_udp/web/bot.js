// One bot's view in a report: its figures, and why it lost games.
import { link } from "maifi/address.js";
import { byId, capitalised, element, paragraphs } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { table } from "maifi/table.js";

export function showBot(data, { name, figures, remarks, marks }, columns, losses, namesStages) {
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
    ...(namesStages && { stage: ({ stage }) => stage }),
    games: ({ games }) => games,
    "of its games": ({ share }) => share,
    ...(losses.some(({ points }) => points) && { "points lost": ({ points }) => points ?? "" }),
    "which games": ({ numbers }) => numbers,
    replay: toReplay,
  };
  const rows = losses.flatMap((loss) => {
    const key = `${loss.stage} ${loss.deed} ${loss.why}`;
    const row = [key, Object.values(cells).map((cell) => cell(loss))];
    return loss.output ? [row, [`${key} output`, lastWords(loss.output)]] : [row];
  });
  fill("losses", ...table(Object.keys(cells), rows));
  byId("losses").hidden = !rows.length;
  byId("no-losses").hidden = rows.length > 0;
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

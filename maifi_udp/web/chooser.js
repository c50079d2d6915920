// Chooses a replay in three steps: the bot, what became of it, and the game.
import { byId, element } from "maifi/dom.js";
import { patch } from "maifi/patch.js";

const MENUS = { "sample-bot": "bot", "sample-cause": "cause", "sample-game": "key" };

// With the most to teach first. Among equals, a better bot's games come first; `names` is in rank order.
export const byLesson = (samples, names) =>
  [...samples].sort((a, b) => a.lesson - b.lesson || names.indexOf(a.bot) - names.indexOf(b.bot) || a.game - b.game);

// Each menu lists what the menus before it leave. `onChoice` gets the key of a sample.
export function offer(samples, chosen, names, onChoice) {
  let left = samples;
  for (const [id, field] of Object.entries(MENUS)) {
    const menu = byId(id);
    const choices = left.filter((each, index) => left.findIndex((other) => other[field] === each[field]) === index);
    if (field === "bot") choices.sort((a, b) => names.indexOf(a.bot) - names.indexOf(b.bot));
    const option = (each) => element("option", { value: each[field], "data-key": each[field] }, field === "key" ? each.title : each[field]);
    patch(menu, ...choices.map(option));
    menu.value = chosen[field];
    menu.onchange = () => onChoice(choices.find((each) => each[field] === menu.value).key);
    left = left.filter((each) => each[field] === chosen[field]);
  }
}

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

// `partners` is from pairing.js. `onChoice` gets the key of a sample, and the name of the bot to show beside it.
export function offerPartners(partners, chosen, names, onChoice) {
  const menu = byId("sample-beside");
  const option = (name, text = name) => element("option", { value: name, "data-key": name }, text);
  patch(menu, option(chosen.bot, "no other bot"), ...names.filter((name) => partners.has(name)).map((name) => option(name)));
  menu.value = chosen.runs[0].bot;
  menu.onchange = () => onChoice(partners.get(menu.value)?.key ?? chosen.key, menu.value);
  menu.parentElement.hidden = !partners.size;
}

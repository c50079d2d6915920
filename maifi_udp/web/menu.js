// Play's menu of boards. It offers those that the server deals, and names the one that is in play.
import { keep, kept, setup } from "maifi/conversation.js";
import { byId, capitalised, element } from "maifi/dom.js";
import { fill } from "maifi/patch.js";

const OTHER = "other";

export const chosenPreset = () => (["", OTHER].includes(byId("preset").value) ? undefined : byId("preset").value);

// `info` is the game on the board, if there is one. A datagram may have dealt it.
export function showMenu(info) {
  if (!setup) return;
  const names = Object.keys(setup.boards);
  const size = info && String([info.width, info.height, info.mines]);
  const fits = (name) => name in setup.boards && (!info || String(setup.boards[name]) === size);
  const shown = [kept.preset ?? "", ...names].find(fits) ?? OTHER;
  const option = (name, text, more) => element("option", { value: name, "data-key": name, ...more }, text);
  const other = shown === OTHER ? [option(OTHER, `${info.width}×${info.height}`, { disabled: "" })] : [];
  fill("preset", ...names.map((name) => option(name, name ? capitalised(name) : "Server's board")), ...other);
  if (byId("preset").value !== shown) byId("preset").value = shown;
  keep({ preset: chosenPreset() });
}

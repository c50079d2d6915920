// What is wrong with the connection. It stays in sight however far the page is scrolled.
import { byId } from "maifi/dom.js";
import { fill } from "maifi/patch.js";

export const NO_ANSWER = "The server does not answer; trying again.";

export function showTrouble(text) {
  fill("trouble", text);
  byId("trouble").hidden = !text;
}

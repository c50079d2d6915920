// The rounds of a match, in its report.
import { byId, element, paragraphs } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { Theatre } from "maifi/theatre.js";

const SECONDS = 5;
const SHARE_OF_THE_WINDOW = 0.7;

export function showRounds({ rounds, note }) {
  const theatre = new Theatre(byId("theatre-of-rounds"), () => SHARE_OF_THE_WINDOW * innerHeight);
  const menu = byId("round");
  const play = (seconds) => theatre.play(rounds[menu.selectedIndex], seconds);
  menu.append(...rounds.map(({ number }) => element("option", {}, `Round ${number}`)));
  menu.selectedIndex = rounds.length - 1;
  menu.onchange = byId("again").onclick = () => play(SECONDS);
  fill("match-words", ...paragraphs(note ? [note] : []));
  byId("rounds").hidden = false;
  play(0);
}

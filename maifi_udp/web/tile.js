// One session on the live page: its board, and how it has fared.
import { BoardView } from "maifi/board.js";
import { count, element } from "maifi/dom.js";
import { patch } from "maifi/patch.js";

// Over UDP nothing tells that a bot has exited, so all that can be shown is its silence.
const IDLE_SECONDS = 2;

export const isIdle = ({ idle }) => idle >= IDLE_SECONDS;

const inWords = (seconds) => (seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`);

export const tally = ({ won, lost }) => `${count(won)} won, ${count(lost)} lost`;

// Labels start over when a server does, so a link also says whose label it is.
export const followLink = (label, identity) => `#follow/${label}/${identity}`;

export class Tile {
  constructor(label, identity, isLarge) {
    this.label = label;
    this.identity = identity;
    this.hasEnded = false;
    this.view = new BoardView(isLarge ? { fitsWindow: true } : { maxCell: 24, maxHeight: 250 });
    this.caption = element("div", { class: "caption" });
    this.record = element("div", { class: "caption quiet" });
    const [tag, link] = isLarge ? ["div", {}] : ["a", { href: followLink(label, identity) }];
    this.card = element(tag, { class: "card", ...link }, this.caption, this.record, this.view.box);
    this.drawn = "";
  }

  show(session) {
    const { label, game, state, layout, hit, last_result: last } = session;
    const word = !layout ? "no game" : state !== "inprogress" ? state : isIdle(session) ? "idle" : "playing";
    const silence = !isIdle(session) ? "" : word === "idle" ? ` for ${inWords(session.idle)}` : ` ${inWords(session.idle)} ago`;
    this.card.classList.toggle("idle", isIdle(session) && !session.by_hand);
    const name = element("b", {}, `#${label}`);
    patch(
      this.caption,
      element("span", {}, name, element("span", { class: "quiet" }, ` game ${count(game)}${session.by_hand ? ", by hand" : ""}`)),
      element("span", {}, element("span", { class: `state ${["won", "lost"].includes(word) ? word : "quiet"}` }, word), element("span", { class: "quiet" }, silence)),
    );
    patch(this.record, element("span", { class: "tally" }, tally(session)), element("span", { class: `last ${last ?? ""}` }, last ? `last: ${last}` : ""));
    this.session = session;
    if (layout && this.drawn !== String(layout)) this.view.show(layout, { hit });
    this.drawn = String(layout);
  }

  end() {
    this.hasEnded = true;
    this.card.removeAttribute("href");
    this.card.classList.add("ended");
    this.caption.querySelector(".state")?.parentElement.replaceChildren(element("span", { class: "state quiet" }, "ended"));
  }

  remove() {
    this.view.dispose();
    this.card.remove();
  }
}

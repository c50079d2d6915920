// Lists the requests and replies of a game by hand, in the form that a bot would use.
import { kept, onTheWire, setup } from "maifi/conversation.js";
import { withCopyButton } from "maifi/copy.js";
import { byId, element } from "maifi/dom.js";
import { fill } from "maifi/patch.js";

const EXCHANGES_KEPT = 40;

// Its spaces let the page wrap it between fields.
const onOneLine = (message) => JSON.stringify(message, null, 1).replace(/,\n/g, ",").replace(/\n ?/g, "");

// With the page's own numbers, a request could be sent only once, and only in its turn.
export function showExchange({ id, after, ...fields }, reply) {
  const request = { ...onTheWire(fields), session: kept.session };
  const asked = request.action ? `${request.action} ${request.x}, ${request.y}` : request.message;
  add(asked, reply, withCopyButton(element("pre", { class: "request" }, onOneLine(request))));
}

// The page never sees a datagram, but only the board that it has left.
export const showMoveFromElsewhere = (reply) => add("sent from elsewhere", reply);

// The command that opens this cell by UDP.
export function showUdpCommand(cell) {
  const request = onTheWire({ message: "ActionField", action: "reveal", cell, session: kept.session });
  const host = location.hostname === "localhost" ? "127.0.0.1" : location.hostname.replace(/[[\]]/g, "");
  fill("udp-port", setup.port);
  fill("udp-command", `echo '${onOneLine(request)}' | nc -u -w1 ${host} ${setup.port}`);
}

function add(asked, { id, game, ...reply }, ...request) {
  const list = byId("exchanges");
  list.firstElementChild?.removeAttribute("open");
  const summary = element("summary", {}, `${asked} → ${reply.state ?? reply.code}`);
  list.prepend(element("details", { open: "" }, summary, ...request, element("pre", { class: "reply" }, JSON.stringify(reply, null, 2))));
  list.children[EXCHANGES_KEPT]?.remove();
}

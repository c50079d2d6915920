// Lists the requests and replies of a game by hand, in the form that a bot would use.
import { kept } from "maifi/conversation.js";
import { withCopyButton } from "maifi/copy.js";
import { byId, element } from "maifi/dom.js";

const EXCHANGES_KEPT = 40;

// Its spaces let the page wrap it between fields.
const onOneLine = (message) => JSON.stringify(message, null, 1).replace(/,\n/g, ",").replace(/\n ?/g, "");

// With the page's own numbers, a request could be sent only once, and only in its turn.
export function showExchange({ id, after, ...request }, { id: answered, game, ...reply }) {
  const list = byId("exchanges");
  const asked = request.action ? `${request.action} ${request.x}, ${request.y}` : request.message;
  list.firstElementChild?.removeAttribute("open");
  list.prepend(
    element(
      "details",
      { open: "" },
      element("summary", {}, `${asked} → ${reply.state ?? reply.code}`),
      withCopyButton(element("pre", { class: "request" }, onOneLine({ ...request, session: kept.session }))),
      element("pre", { class: "reply" }, JSON.stringify(reply, null, 2)),
    ),
  );
  list.children[EXCHANGES_KEPT]?.remove();
}

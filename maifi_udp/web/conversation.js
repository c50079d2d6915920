// The page's side of exactly-once delivery. What it needs outlives a reload, in `kept`.
import { pause } from "maifi/dom.js";

const ANSWER_MS = 1500;
const RETRY_MS = 500;
const STORE_KEY = "maifi-play";

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(STORE_KEY));
  } catch {
    return null; // The browser allows no storage, so a reload starts a new game.
  }
}

// `pending` is a request whose reply has not come, and `after` the id of the last that got a board.
export const kept = load() ?? { session: "web-" + crypto.getRandomValues(new Uint32Array(4)).join(""), id: 0 };

export function keep(changes) {
  Object.assign(kept, changes);
  try {
    sessionStorage.setItem(STORE_KEY, JSON.stringify(kept));
  } catch {}
}

// Sends a request until its reply comes, and gives both. `onSilence` hears of each try that fails.
export async function ask(fields, onSilence) {
  const after = fields.message === "NewGame" ? undefined : kept.after;
  keep({ id: kept.id + 1, pending: { ...fields, id: kept.id + 1, after } });
  const answer = await resume(onSilence);
  if (answer.reply.code === "taken_over") return ask({ message: "GetGameInfo" }, onSilence);
  if (answer.reply.code !== "stale_id") return answer;
  keep({ id: answer.reply.last_id }); // A copy of this tab has moved, so the click may be out of date.
  return ask(fields.message === "NewGame" ? fields : { message: "GetGameInfo" }, onSilence);
}

export async function resume(onSilence) {
  const request = kept.pending;
  for (;;) {
    try {
      const options = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout(ANSWER_MS) };
      const reply = await (await fetch(`maifi/${kept.session}`, options)).json();
      keep({ pending: null, ...(reply.message === "GameInfo" && { after: request.id }) });
      return { request, reply };
    } catch {
      onSilence();
      await pause(RETRY_MS);
    }
  }
}

// The session's board, or null if the server is silent. It changes nothing.
export const peek = () =>
  fetch(`maifi/${kept.session}`, { cache: "no-store", signal: AbortSignal.timeout(ANSWER_MS) })
    .then((reply) => (reply.ok ? reply.json() : null))
    .catch(() => null);

// The page's side of exactly-once delivery. What it needs outlives a reload, in `kept`.
import { pause } from "maifi/dom.js";
import { storage } from "maifi/storage.js";

const ANSWER_MS = 1500;
const RETRY_MS = 500;

// `pending` is a request whose reply has not come, and `after` the id of the last that got a board.
export const [kept, keep] = storage("maifi-play", { session: "web-" + crypto.getRandomValues(new Uint32Array(4)).join(""), id: 0 });

// What the server last said of its x axis, its UDP port and the boards that it deals.
export let setup = null;

// A move names its `cell` as [column, row], and the server's x axis decides which of those is x.
export function onTheWire({ cell, preset, ...fields }) {
  const [x, y] = cell && setup.x_is_row ? [cell[1], cell[0]] : (cell ?? []);
  return { ...fields, x, y, preset: preset && preset in setup.boards ? preset : undefined };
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
      setup = await fetchJson("watch/setup"); // The server may have restarted with other flags.
      const reply = await fetchJson(`maifi/${kept.session}`, { method: "POST", body: JSON.stringify(onTheWire(request)) });
      keep({ pending: null, ...(reply.message === "GameInfo" && { after: request.id }) });
      return { request, reply };
    } catch {
      onSilence();
      await pause(RETRY_MS);
    }
  }
}

// The session's board, or null if the server is silent. It changes nothing there.
export async function peek() {
  try {
    setup = await fetchJson("watch/setup");
    return await fetchJson(`maifi/${kept.session}`);
  } catch {
    return null;
  }
}

async function fetchJson(address, options) {
  const reply = await fetch(address, { cache: "no-store", signal: AbortSignal.timeout(ANSWER_MS), ...options });
  if (!reply.ok && !options) throw new Error(reply.statusText); // Only a move can be refused.
  return reply.json();
}

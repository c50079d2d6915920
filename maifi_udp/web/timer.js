// The time that a game by hand has taken, from its first open cell. It outlives a reload.
import { keep, kept } from "maifi/conversation.js";
import { fill } from "maifi/patch.js";

const TICK_MS = 250;

export function startTicking() {
  setInterval(show, TICK_MS);
}

export function timeGame({ hasBegun, isOver }) {
  const now = Date.now();
  keep({ begunAt: hasBegun ? (kept.begunAt ?? now) : null, endedAt: isOver ? (kept.endedAt ?? now) : null });
  show();
}

function show() {
  const seconds = kept.begunAt ? Math.floor(((kept.endedAt ?? Date.now()) - kept.begunAt) / 1000) : 0;
  fill("timer", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
}

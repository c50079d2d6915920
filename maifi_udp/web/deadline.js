// When a league closes, in the reader's own time zone.
import { counted } from "maifi/dom.js";

const WITH_ITS_ZONE = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };

export const when = (time) => new Date(time).toLocaleString(undefined, WITH_ITS_ZONE);

export function timeLeft({ closed, final, closes_at: closesAt }, now = Date.now()) {
  if (closed) return final ? "Finished" : "Closed; the final is to come";
  if (!closesAt) return "Open for uploads";
  // It rounds down, so that nobody counts on a minute that is not there.
  const minutes = Math.floor((new Date(closesAt) - now) / 60_000);
  const parts = [[Math.floor(minutes / 1440), "day"], [Math.floor(minutes / 60) % 24, "hour"], [minutes % 60, "minute"]];
  const left = parts.slice(parts.findIndex(([number]) => number)).slice(0, 2).map((part) => counted(...part));
  return `Closes in ${minutes > 0 ? left.join(" ") : "under a minute"}, on ${when(closesAt)}`;
}

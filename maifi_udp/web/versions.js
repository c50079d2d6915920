// A team's versions, in words.
import { when } from "maifi/deadline.js";
import { element } from "maifi/dom.js";

export const UNSETTLED = ["waiting", "trying", "queued", "playing"];
const ACCEPTED = ["accepted", "queued", "playing", "scored"];

export const named = ({ number, file_name: fileName }) => `version ${number}${fileName ? ` (${fileName})` : ""}`;

export const figuresOf = (result) => Object.entries(result?.figures ?? {}).map((figure) => figure.join(" ")).join(" · ");

export function inWords({ state, place, progress, delayed, hash }, team) {
  if (delayed && UNSETTLED.includes(state)) return "safely here, but delayed by the league's machines; tell the organiser if that lasts";
  if (state === "duplicate") {
    const original = team.versions.find((each) => each.hash === hash && ACCEPTED.includes(each.state));
    if (original) return `the same as version ${original.number}${original.active ? ", which has become active" : ""}`;
  }
  return (
    {
      waiting: `waiting for its trial, in place ${place} of the queue`,
      trying: "being built and tried",
      queued: `accepted, and in place ${place} of the queue to be scored`,
      playing: `accepted, and playing${progress ? `: ${progress.played} of ${progress.games} games` : ""}`,
      accepted: "accepted, but not scored",
    }[state] ?? state
  );
}

export function item(version, team) {
  const { number, state, active, cause, result, file_name: fileName, has_files: hasFiles } = version;
  const button = (action, text) =>
    element("button", { "data-key": action, "data-number": number, "aria-label": `${text}, version ${number}` }, text);
  const tag = (text, isShown) => (isShown ? element("span", { class: `tag ${text}` }, text) : "");
  const mood = { scored: "won", rejected: "lost", failed: "lost" }[state] ?? "";
  const buttons = [
    ["log", "Log", !["waiting", "replaced", "duplicate"].includes(state)],
    ["report", "Losses and replays", result],
    ["activate", "Make active", ACCEPTED.includes(state) && !active && !team.closed],
  ].filter(([, , isOffered]) => isOffered && hasFiles);
  const pruned = "Its files are no longer kept, since the league keeps only your best version and your last five. Upload it again to use it.";
  return element(
    "li",
    { "data-key": number },
    element("h3", {}, `Version ${number}`, tag("active", active), tag("best", number === team.best && team.versions.length > 1)),
    element(
      "p",
      {},
      element("span", { class: mood }, inWords(version, team)),
      element("span", { class: "quiet" }, ` · ${fileName ? `${fileName}, ` : ""}uploaded ${when(version.uploaded_at)}`),
    ),
    element("p", {}, state === "duplicate" ? "" : (cause ?? figuresOf(result))),
    element("p", { class: "quiet" }, !hasFiles && ACCEPTED.includes(state) ? pruned : ""),
    element("div", { class: "controls" }, ...buttons.map(([action, text]) => button(action, text))),
  );
}

// A team's own page in a league. The token travels only in a header, and stays only in this tab.
import { byId, capitalised, counted, element, pause } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { showTrouble } from "maifi/trouble.js";

const BUSY_MS = 500;
const IDLE_MS = 4000;
const UNSETTLED = ["waiting", "trying", "queued", "playing"];
const ACCEPTED = ["accepted", "queued", "playing", "scored"];
const NO_ANSWER = "The league does not answer; trying again.";

const when = (time) => new Date(time).toLocaleString();
let team = null;
let askedAt = 0;
let opener = null;

// It gives the reply, or says what is wrong and gives null.
async function ask(route, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(sessionStorage.token)}` };
  const reply = await fetch(`api/${route}`, { ...options, headers }).catch(() => null);
  if (reply?.ok) return reply;
  const refusal = await reply?.json().catch(() => null);
  if (refusal?.code?.startsWith("wrong_token")) signOut();
  const tooLarge = reply?.status === 413 && "that file is too large"; // A proxy says so in HTML.
  const detail = refusal?.detail ?? tooLarge;
  showTrouble(detail ? `${capitalised(detail)}.` : NO_ANSWER);
  return null;
}

async function refresh() {
  askedAt = Date.now();
  const fresh = sessionStorage.token && (await (await ask("team"))?.json());
  if (fresh && sessionStorage.token) team = fresh;
  if (fresh && byId("trouble").textContent === NO_ANSWER) showTrouble("");
  render();
}

function render() {
  byId("sign-in").hidden = Boolean(sessionStorage.token);
  byId("signed-in").hidden = !team;
  if (!team) return;
  document.title = `${team.name}: ${team.title}`;
  fill("title", team.title);
  fill("name", team.name);
  byId("drop").hidden = team.closed;
  const left = `${team.uploads_left} of your ${counted(team.uploads_per_day, "upload")} for 24 hours left.`;
  const next = team.next_upload_at ? ` The next is allowed at ${when(team.next_upload_at)}.` : "";
  fill("quota", team.closed ? "The league has closed. Your active version plays the final." : left + next);
  const last = team.versions.at(-1);
  fill("news", last ? `Version ${last.number}: ${inWords({ ...last, progress: null })}` : "");
  byId("no-versions").hidden = Boolean(last);
  fill("versions", ...team.versions.map(item).reverse());
}

function inWords({ state, place, progress, delayed }) {
  if (delayed && UNSETTLED.includes(state)) return "delayed by a fault of the league's machine; tell the organiser";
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

function item(version) {
  const { number, state, active, cause, result, has_files: hasFiles } = version;
  const button = (action, text) =>
    element("button", { "data-key": action, "data-number": number, "aria-label": `${text}, version ${number}` }, text);
  const mood = { scored: "won", rejected: "lost", failed: "lost" }[state] ?? "";
  const figures = Object.entries(result?.figures ?? {}).map((figure) => figure.join(" "));
  const buttons = [
    ["log", "Log", !["waiting", "replaced", "duplicate"].includes(state)],
    ["report", "Losses and replays", result],
    ["activate", "Make active", ACCEPTED.includes(state) && !active && !team.closed],
  ].filter(([, , isOffered]) => isOffered && hasFiles);
  return element(
    "li",
    { "data-key": number },
    element("h3", {}, `Version ${number}`, active ? element("span", { class: "tag active" }, "active") : ""),
    element("p", {}, element("span", { class: mood }, inWords(version)), element("span", { class: "quiet" }, ` · uploaded ${when(version.uploaded_at)}`)),
    element("p", {}, cause ?? figures.join(" · ")),
    element("div", { class: "controls" }, ...buttons.map(([action, text]) => button(action, text))),
  );
}

async function upload(files) {
  showTrouble("");
  const [file] = files;
  const isAFolder = !file?.name.includes(".") && file?.size <= 4096; // A browser does not say.
  if (files.length !== 1 || isAFolder) return showTrouble("Pack your bot's folder into one zip, and drop that.");
  if (file.size > team.upload_bytes) return showTrouble(`That file is over the ${team.upload_bytes.toLocaleString()} bytes that an upload may have.`);
  fill("news", `Sending ${file.name}…`);
  await ask(`versions?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
  await refresh();
}

async function view(kind, number) {
  const reply = await ask(`versions/${number}/${kind}`);
  if (!reply) return;
  closeViewer();
  fill("viewer-title", `Version ${number}: ${kind === "log" ? "its log" : "its losses and replays"}`);
  byId("log").hidden = kind !== "log";
  if (kind === "log") byId("log").textContent = (await reply.text()) || "It has printed nothing.";
  else byId("frame").append(element("iframe", { src: URL.createObjectURL(await reply.blob()), title: "Losses and replays" }));
  byId("viewer").hidden = false;
  byId("viewer-title").focus();
}

function closeViewer() {
  for (const frame of byId("frame").children) URL.revokeObjectURL(frame.src);
  byId("frame").replaceChildren();
  byId("log").textContent = "";
  byId("viewer").hidden = true;
}

function signOut() {
  delete sessionStorage.token;
  team = null;
  closeViewer();
  render();
  byId("token").focus();
}

byId("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  showTrouble("");
  sessionStorage.token = byId("token").value.split(",").at(-1).trim(); // They may paste the whole line.
  byId("token").value = "";
  await refresh();
  if (team) byId(team.closed ? "sign-out" : "file").focus();
});
byId("sign-out").addEventListener("click", signOut);
byId("close").addEventListener("click", () => {
  closeViewer();
  opener?.focus();
});
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await upload([...target.files]);
  target.value = "";
});
byId("versions").addEventListener("click", async ({ target }) => {
  const { key, number } = target.dataset;
  if (!number) return;
  showTrouble("");
  opener = target;
  if (key !== "activate") return view(key, number);
  const buttons = target.parentNode;
  await ask("active", { method: "PUT", body: JSON.stringify({ version: Number(number) }) });
  await refresh();
  buttons.querySelector("button")?.focus(); // The one that was pressed is gone.
});
// A file that is dropped anywhere counts, since the browser would otherwise leave the page for it.
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", name === "dragover");
    if (name === "drop" && team) upload([...event.dataTransfer.files]);
  });
}

for (await refresh(); ; await pause(BUSY_MS)) {
  const isBusy = team?.versions.some(({ state }) => UNSETTLED.includes(state));
  if (isBusy || Date.now() - askedAt > IDLE_MS) await refresh();
}

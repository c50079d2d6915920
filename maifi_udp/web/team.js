// A team's own page in a league. The token travels only in a header, and stays only in this tab.
import { timeLeft, when } from "maifi/deadline.js";
import { byId, capitalised, counted, element, pause } from "maifi/dom.js";
import { fill } from "maifi/patch.js";
import { showTrouble } from "maifi/trouble.js";
import { UNSETTLED, figuresOf, inWords, item, named } from "maifi/versions.js";

const BUSY_MS = 500;
const IDLE_MS = 4000;
const NO_ANSWER = "The league does not answer, so this page may be out of date; trying again.";

let team = null;
let askedAt = 0;
// How far the league's clock is ahead of this machine's.
let clockOffset = 0;
let opener = null;
// The upload or the choice that the league has not confirmed. It stays in sight until it has been.
let unconfirmed = null;
let isSending = false;

// It gives the reply, or else the league's reason for refusing, or neither if the league was silent.
async function ask(route, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(sessionStorage.token)}` };
  const reply = await fetch(`api/${route}`, { ...options, headers }).catch(() => null);
  if (reply?.ok) return { reply };
  const refusal = await reply?.json().catch(() => null);
  if (refusal?.code?.startsWith("wrong_token")) signOut();
  // A proxy answers in HTML.
  const tooLarge = reply?.status === 413 && "a proxy in front of the league finds it too large; send less, or tell the organiser";
  return { reason: refusal?.detail ?? tooLarge };
}

const complain = (reason) => showTrouble(reason ? `${capitalised(reason)}.` : NO_ANSWER);

async function refresh() {
  askedAt = Date.now();
  if (sessionStorage.token) {
    const { reply, reason } = await ask("team");
    const fresh = await reply?.json().catch(() => null);
    if (!fresh) complain(reason);
    else if (sessionStorage.token) {
      team = fresh;
      clockOffset = new Date(team.now) - Date.now();
      showTrouble("");
    }
  }
  render();
}

function render() {
  byId("sign-in").hidden = Boolean(sessionStorage.token);
  byId("signed-in").hidden = !team;
  fill("time-left", team ? timeLeft(team, Date.now() + clockOffset) : "");
  if (!team) return;
  document.title = `${team.name}: ${team.title}`;
  fill("title", team.title);
  fill("name", team.name);
  const active = team.versions.find((each) => each.active);
  const role = team.final ? "played" : team.closed ? "plays" : "counts in the table, and would play";
  fill("active", active ? `Your active bot is ${named(active)}. It ${role} the final.` : "You have no active bot, so you are not in the league's table.");
  byId("drop").hidden = team.closed;
  const left = `${team.uploads_left} of your ${counted(team.uploads_per_day, "upload")} for 24 hours left.`;
  const next = team.next_upload_at ? ` The next is allowed at ${when(team.next_upload_at)}.` : "";
  fill("quota", team.closed ? "The league has closed." : left + next);
  const last = team.versions[team.last_chosen - 1];
  fill("news", last && !team.final && !unconfirmed && !isSending ? `Version ${last.number}: ${inWords({ ...last, progress: null }, team)}` : "");
  byId("no-versions").hidden = Boolean(last);
  fill("versions", ...team.versions.map((version) => item(version, team)).reverse());
  showFinal(team.final);
}

function showFinal(final) {
  byId("final").hidden = !final;
  if (!final) return;
  const { place, places, result, winners, is_winner: isWinner, has_report: hasReport } = final;
  const shared = `You share the win with ${counted(winners - 1, "other team")}, which the games could not tell from you.`;
  const outcome = result?.disqualified ? "You are disqualified." : isWinner && (winners > 1 ? shared : "You have won.");
  fill("place", result ? `You came in place ${place} of ${places}. ${outcome || ""}` : "You had no entry, so you did not play.");
  fill("final-figures", figuresOf(result));
  byId("final-replays").hidden = !hasReport;
}

function tell(text, { isAFailure = false } = {}) {
  fill("outcome-text", text);
  byId("outcome").className = isAFailure ? "remark" : "";
  byId("send-again").hidden = !unconfirmed;
}

// An upload or a choice. What became of it stays on the page, whatever becomes of the connection.
async function send(request) {
  unconfirmed = null;
  isSending = true;
  tell(request.doing);
  render();
  const { reply, reason } = await ask(request.route, request.options);
  const answer = await reply?.json().catch(() => null);
  isSending = false;
  if (!answer && !reason) unconfirmed = request;
  const silence = `The league did not answer, so take it that ${request.failed}. This page does not send it again by itself.`;
  if (answer) tell(request.done(answer));
  else tell(reason ? `Refused, so ${request.failed}: ${reason}.` : silence, { isAFailure: true });
  await refresh();
}

function upload(files) {
  const [file] = files;
  const isAFolder = !file?.name.includes(".") && file?.size <= 4096; // A browser does not say.
  const refuse = (reason) => {
    unconfirmed = null;
    tell(`Nothing was uploaded: ${reason}.`, { isAFailure: true });
  };
  if (files.length !== 1 || isAFolder) return refuse("pack your bot's folder into one zip, and drop that");
  if (file.size > team.upload_bytes) return refuse(`${file.name} is over the ${team.upload_bytes.toLocaleString()} bytes that an upload may have`);
  const known = team.versions.length;
  return send({
    route: `versions?name=${encodeURIComponent(file.name)}`,
    options: { method: "POST", body: file },
    doing: `Sending ${file.name}…`,
    failed: `${file.name} was not uploaded`,
    done: ({ number, active }) =>
      number > known
        ? `${file.name} has arrived, as version ${number}.`
        : `${file.name} is the same file as version ${number}, which ${active ? "is now active" : "is tried again"}.`,
  });
}

const activate = (number) =>
  send({
    route: "active",
    options: { method: "PUT", body: JSON.stringify({ version: number }) },
    doing: `Making version ${number} active…`,
    failed: `version ${number} was not made active`,
    done: () => `Version ${number} is now active.`,
  });

async function view(route, title) {
  const { reply, reason } = await ask(route);
  if (!reply) return complain(reason);
  const isALog = route.endsWith("log");
  closeViewer();
  fill("viewer-title", title);
  byId("log").hidden = !isALog;
  if (isALog) byId("log").textContent = (await reply.text()) || "It has printed nothing.";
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
  team = unconfirmed = null;
  tell("");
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
  opener = target;
  if (key !== "activate") return view(`versions/${number}/${key}`, `Version ${number}: its ${key === "log" ? "log" : "losses and replays"}`);
  const buttons = target.parentNode;
  await activate(Number(number));
  if (unconfirmed) return byId("send-again").focus();
  buttons.querySelector("button")?.focus(); // The one that was pressed is gone.
});
byId("send-again").addEventListener("click", () => send(unconfirmed));
byId("final-replays").addEventListener("click", ({ target }) => {
  opener = target;
  view("final/report", "The final: your losses and replays");
});
addEventListener("beforeunload", (event) => (isSending || unconfirmed) && event.preventDefault());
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

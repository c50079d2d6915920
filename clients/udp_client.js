#!/usr/bin/env node
// A Minesweeper bot to copy: MAIFI over UDP, on Node's standard library alone (18 or later).
//
//     node udp_client.js --games 100
//
// It finds the server in MAIFI_HOST and MAIFI_PORT. Put your own logic in `choose`.
"use strict";

const dgram = require("node:dgram");
const { isIPv6 } = require("node:net");
const { parseArgs } = require("node:util");

const host = (process.env.MAIFI_HOST || "127.0.0.1").replace(/[[\]]/g, ""); // [::1] is ::1.
const port = Number(process.env.MAIFI_PORT || 8080);
const socket = dgram.createSocket(isIPv6(host) ? "udp6" : "udp4");
// Ids start from the clock, so that a restarted bot never repeats one.
const envelope = { id: Date.now() * 1000, session: process.env.MAIFI_SESSION || undefined };

let deliver = () => {};
socket.on("message", (data) => {
  const reply = JSON.parse(data);
  if (reply.id === envelope.id) deliver(reply); // Skip late copies of old replies.
});
socket.on("error", () => {}); // Nothing listens yet: the request is sent again.

// Send a request until its reply comes. The id keeps it from running twice.
async function ask(message, fields = {}) {
  envelope.id += 1;
  // About 10 s. Tries are counted, so that a pause uses up just one.
  for (let tries = 0, wait = 50; tries < 14; tries++, wait = Math.min(2 * wait, 1000)) {
    socket.send(JSON.stringify({ message, ...fields, ...envelope }), () => {});
    let timer;
    const reply = await new Promise((resolve) => {
      deliver = resolve;
      timer = setTimeout(resolve, wait);
    });
    clearTimeout(timer);
    if (reply?.message === "GameInfo") return reply;
    if (reply?.message === "Error") throw new Error(`${reply.code}: ${reply.detail}`);
    if (reply?.message === "Cookie") envelope.cookie = reply.cookie; // Proof of our address.
    if (reply?.message === "Wait") tries = 0; // A match has yet to deal; ask again, with new patience.
  }
  throw new Error(`no reply from ${host} port ${port}; is \`maifi-udp serve\` running? `
    + "If so, the board's size is the likely cause, since some networks drop datagrams over 1,232 bytes");
}

// The cells to reveal: those that one number proves safe, or else a guess.
function choose(layout) {
  const board = layout.map((row, y) => [...row].map((shown, x) => ({ x, y, shown })));
  const cells = board.flat();
  const isClosed = (cell) => cell?.shown === " ";
  const around = ({ x, y }) =>
    [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => board[y + dy]?.[x + dx])).filter(isClosed);
  const clues = cells.filter((cell) => Number(cell.shown) > 0);

  const mines = new Set(clues.filter((c) => around(c).length === Number(c.shown)).flatMap(around));
  const isDone = (clue) => around(clue).filter((c) => mines.has(c)).length === Number(clue.shown);
  const safe = [...new Set(clues.filter(isDone).flatMap(around))].filter((c) => !mines.has(c));
  if (safe.length > 0) return safe.slice(0, 27); // 27 cross any network.
  return [cells.find((cell) => isClosed(cell) && !mines.has(cell))];
}

async function main() {
  // Without --games it plays until none are left, or Ctrl-C.
  const games = Number(parseArgs({ options: { games: { type: "string" } } }).values.games ?? Infinity);
  if (Number.isNaN(games)) throw new Error("--games must be a number");
  if (!(Number.isInteger(port) && port > 0 && port < 65536)) throw new Error("MAIFI_PORT must be a port number");
  let played = 0;
  let won = 0;
  const report = () => console.log(`won ${won} of ${played} games`);
  process.on("SIGINT", () => {
    report();
    process.exit();
  });
  await new Promise((resolve, reject) => socket.connect(port, host, (e) => (e ? reject(e) : resolve())));

  while (played < games) {
    // After a restart the session may have a game under way, which NewGame would resign.
    let info = played === 0 && envelope.session ? await ask("GetGameInfo") : null;
    if (info?.state !== "inprogress") info = await ask("NewGame");
    if (info.state === "none") break;
    while (info.state === "inprogress") {
      const actions = choose(info.layout).map(({ x, y }) => ({ action: "reveal", x, y }));
      const before = info;
      // With `after`, a server that has lost the game says so, and deals no other.
      info = await ask("ActionFieldBatch", { actions, after: info.id });
      if (info.state === before.state && String(info.layout) === String(before.layout)) {
        throw new Error("a move changed nothing; this bot needs a server with --x-axis column");
      }
    }
    played += 1;
    if (info.state === "won") won += 1;
  }
  report();
}

main()
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(() => socket.close());

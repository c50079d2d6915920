// Opens the last closed cell. It knows only the default address.
const socket = require("node:dgram").createSocket("udp4");
const send = (request) => socket.send(JSON.stringify(request), 8080, "localhost");

socket.on("message", (data) => {
  const { state, width, layout } = JSON.parse(data);
  if (state === "none") return socket.close();
  if (state !== "inprogress") return send({ message: "NewGame" });
  const cell = layout.join("").lastIndexOf(" ");
  send({ message: "ActionField", action: "reveal", x: cell % width, y: Math.floor(cell / width) });
});
send({ message: "NewGame" });

// Turns the mouse, a finger and the keyboard into moves on Play's board.
import { keep, kept } from "maifi/conversation.js";
import { byId } from "maifi/dom.js";

const LONG_PRESS_MS = 450;
const SLACK_PIXELS = 10; // A finger trembles, and a hand that clicks may not have stopped.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// `act` takes a cell, or null for the cursor's, and whether to flag it.
export function listen(view, { act, moveCursor, newGame }) {
  const { canvas } = view;
  const flagMode = byId("flag-mode");
  const focusBoard = () => canvas.focus({ preventScroll: true });
  canvas.tabIndex = 0;
  canvas.role = "application";
  listenToPointer(view, (cell, isFlag) => act(cell, isFlag || kept.isFlagging));

  // After a pointer has used a control, the keys go back to the board. The keyboard keeps its place.
  let usesPointer = false;
  addEventListener("pointerdown", () => (usesPointer = true));
  byId("play").onclick = ({ target }) => usesPointer && target.closest("button, summary") && focusBoard();
  flagMode.ariaPressed = Boolean(kept.isFlagging);
  flagMode.onclick = () => {
    keep({ isFlagging: !kept.isFlagging });
    flagMode.ariaPressed = kept.isFlagging;
  };
  byId("new-game").onclick = () => (newGame(), focusBoard());
  byId("preset").onchange = () => (newGame(), usesPointer && focusBoard());

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    usesPointer = false;
    if (byId("play").hidden || event.ctrlKey || event.metaKey || event.altKey || target.closest?.("select")) return;
    const press = target.closest?.("button, a, summary") ? null : () => act(null, kept.isFlagging);
    const deed = { " ": press, enter: press, f: () => act(null, true), n: newGame }[key.toLowerCase()];
    if (key in ARROWS) moveCursor(ARROWS[key]);
    else if (!deed) return;
    else if (!event.repeat) deed(); // A held key would flag and unflag for as long as it is down.
    event.preventDefault();
    focusBoard();
  });
}

// A press does one thing at most, and only to the cell on which it began.
function listenToPointer(view, act) {
  const { canvas } = view;
  let press = null;
  const useUp = (isFlag) => {
    if (press) act(press.cell, isFlag);
    forget();
  };
  const forget = () => {
    clearTimeout(press?.timer);
    press = null;
  };
  canvas.onpointerdown = (event) => {
    forget();
    if (view.scene) press = { event, cell: view.cellAt(event), timer: event.button ? null : setTimeout(useUp, LONG_PRESS_MS, true) };
  };
  canvas.onpointermove = (event) => {
    const hasLeft = press && String(view.cellAt(event)) !== String(press.cell);
    if (hasLeft && Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > SLACK_PIXELS) forget();
  };
  canvas.onpointerup = () => clearTimeout(press?.timer);
  canvas.onpointercancel = forget;
  canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && forget();
  canvas.onclick = () => useUp(false);
  // Android sends this for a long press too, and iOS does not.
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    useUp(true);
  };
}

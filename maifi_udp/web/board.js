// Draws a layout on a canvas, at whatever size its box allows: from 1×1 to 250×250.
import { counted, element } from "maifi/dom.js";

const SMALLEST_CELL_WITH_A_DIGIT = 7;
const BOX_PADDING = 8;
const ROOM_BELOW = 28;
const SHORTEST_FITTED = 120;
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export class BoardView {
  // Sizes are in CSS pixels. A board that needs more room than `minCell` leaves it scrolls.
  // `heightShare` is the most of the window's height that it may take, and with `fitsWindow` it
  // takes what is left below its top.
  constructor({ minCell = 0, maxCell = 36, maxHeight = 760, heightShare = Infinity, fitsWindow = false } = {}) {
    this.limits = { minCell, maxCell, fitsWindow, maxHeight: Math.min(maxHeight, heightShare * innerHeight) };
    this.canvas = element("canvas", { role: "img", width: 0, height: 0 });
    this.box = element("div", { class: "board" }, this.canvas);
    this.scene = null;
    this.repaint = () => requestAnimationFrame(() => this.paint());
    this.resizes = new ResizeObserver(this.repaint);
    this.resizes.observe(this.box);
    darkScheme.addEventListener("change", this.repaint);
    if (fitsWindow) addEventListener("resize", this.repaint);
  }

  dispose() {
    this.resizes.disconnect();
    darkScheme.removeEventListener("change", this.repaint);
    removeEventListener("resize", this.repaint);
  }

  // `hit` is the mine that was opened, `mark` a cell to outline and `aim` the next; each is [x, y].
  // `odds` are percentages of a mine: one for most closed cells, and [x, y, percent] for the others.
  // `before` is the layout before the last move.
  show(given, { hit = null, mark = null, aim = null, odds = null, before = null } = {}) {
    const layout = given.some((row) => row.includes("X")) ? withFlagsJudged(given, before) : given;
    const unusual = new Map(odds?.[1].map(([x, y, percent]) => [`${x} ${y}`, percent]));
    this.scene = { layout, hit, mark, aim, usual: odds?.[0], unusual };
    const [open, wrong] = [/\d/g, /W/g].map((kind) => layout.join("").match(kind)?.length ?? 0);
    const flags = wrong ? `, ${counted(wrong, "wrong flag")}` : "";
    this.canvas.ariaLabel = `${layout[0].length} by ${layout.length} board, ${counted(open, "cell")} open${flags}`;
    this.paint();
  }

  oddsAt(x, y) {
    const { layout, usual, unusual } = this.scene;
    return usual !== undefined && " FWX".includes(layout[y][x]) ? (unusual.get(`${x} ${y}`) ?? usual) : undefined;
  }

  cellAt({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const { layout } = this.scene;
    const index = (share, cells) => Math.max(0, Math.min(Math.floor(share * cells), cells - 1));
    return [index((clientX - left) / width, layout[0].length), index((clientY - top) / height, layout.length)];
  }

  scrollTo([x, y]) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const side = width / this.scene.layout[0].length;
    const excess = (start, low, high) => Math.min(start - low, 0) + Math.max(start + side - high, 0);
    const box = this.box.getBoundingClientRect();
    this.box.scrollBy(excess(left + x * side, box.left, box.right), 0);
    scrollBy(0, excess(top + y * side, 0, innerHeight));
  }

  paint() {
    if (!this.scene || !this.box.clientWidth) return;
    const { layout, hit, mark, aim } = this.scene;
    const size = this.fit(layout[0].length, layout.length);
    const pen = this.canvas.getContext("2d");
    const colours = readColours();
    const gap = size >= 6 ? Math.max(1, Math.round(size / 18)) : 0;
    const side = size - gap;
    const detailed = size >= SMALLEST_CELL_WITH_A_DIGIT * devicePixelRatio;
    const font = (weight, scale) => `${weight} ${Math.round(size * scale)}px system-ui, sans-serif`;
    const digitFont = font(700, size < 16 ? 0.85 : 0.62);
    const oddsFont = font(500, size < 24 * devicePixelRatio ? 0.6 : 0.42);
    pen.font = digitFont;
    pen.textAlign = "center";
    pen.textBaseline = "middle";

    layout.forEach((row, y) => {
      for (let x = 0; x < row.length; x++) {
        const shown = row[x];
        if (shown === "N") continue;
        const isHit = hit?.[0] === x && hit?.[1] === y;
        const ground = isHit ? colours.hit : " F".includes(shown) ? colours.closed : colours.open;
        const ink = colours[shown];
        pen.fillStyle = ground;
        pen.fillRect(x * size, y * size, side, side);
        const percent = this.oddsAt(x, y);
        if (percent !== undefined && shown !== "X") {
          pen.font = oddsFont;
          paintOdds(pen, percent, colours, x * size, y * size, side, detailed && shown === " ");
          pen.font = digitFont;
        }
        if (ink && detailed) paintSymbol(pen, shown, colours, x * size, y * size, side);
        else if (ink && !isHit) paintTint(pen, shown, ink, x * size, y * size, side);
      }
    });
    const line = Math.max(2, size / 10);
    const inset = detailed ? line / 2 : -2 * line; // Around a tiny cell, and not inside it.
    const outline = ([x, y]) => pen.strokeRect(x * size + inset, y * size + inset, side - 2 * inset, side - 2 * inset);
    pen.strokeStyle = colours.mark;
    pen.lineWidth = line;
    if (mark && !(detailed && String(mark) === String(hit))) outline(mark);
    pen.strokeStyle = colours.text;
    pen.setLineDash([2 * line, line]);
    if (aim) outline(aim);
  }

  // Sizes and clears the canvas. Returns a cell's side in whole device pixels, to keep edges sharp.
  fit(columns, rows) {
    const { minCell, maxCell, fitsWindow } = this.limits;
    const below = innerHeight - this.box.getBoundingClientRect().top - scrollY - ROOM_BELOW;
    const maxHeight = fitsWindow ? Math.max(below, SHORTEST_FITTED) : this.limits.maxHeight;
    const room = Math.min((this.box.clientWidth - BOX_PADDING) / columns, maxHeight / rows, maxCell);
    const wanted = Math.max(room, minCell);
    const size = Math.max(1, Math.floor(wanted * devicePixelRatio));
    const cssSize = Math.min(wanted, size / devicePixelRatio);
    this.canvas.width = columns * size;
    this.canvas.height = rows * size;
    this.canvas.style.width = `${columns * cssSize}px`;
    this.canvas.style.height = `${rows * cssSize}px`;
    return size;
  }
}

// A lost layout shows every mine, so the flags that are left in it are the wrong ones. They become W.
const withFlagsJudged = (layout, before) =>
  layout.map((row, y) => row.replace(/[FX]/g, (shown, x) => (shown === "F" ? "W" : before?.[y]?.[x] === "F" ? "F" : "X")));

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const names = { closed: "closed", open: "open", hit: "hit", mark: "accent", X: "mine", F: "flag", W: "quiet", text: "text", safe: "safe" };
  for (let digit = 1; digit <= 8; digit++) names[digit] = `n${digit}`;
  return Object.fromEntries(
    Object.entries(names).map(([key, name]) => [key, style.getPropertyValue(`--${name}`).trim()]),
  );
}

// Symbols on a square of side 20.
const SHAPES = {
  X: new Path2D("M14.6 10a4.6 4.6 0 1 1-9.2 0a4.6 4.6 0 1 1 9.2 0M9.3 3h1.4v14H9.3zM3 9.3h14v1.4H3zM5.6 4.6l9.8 9.8l-1 1L4.6 5.6zM14.4 4.6l1 1l-9.8 9.8l-1-1z"),
  F: new Path2D("M7 4l8.5 3.5L8.4 10.6V14.6H11V16H4.5V14.6H7z"),
};
SHAPES.W = SHAPES.F;
const CROSS = new Path2D("M3 4.2L4.2 3L17 15.8L15.8 17zM15.8 3L17 4.2L4.2 17L3 15.8z");

function paintSymbol(pen, shown, colours, left, top, side) {
  pen.fillStyle = colours[shown];
  if (shown in SHAPES) {
    pen.setTransform(side / 20, 0, 0, side / 20, left, top);
    pen.fill(SHAPES[shown]);
    pen.fillStyle = colours.hit;
    if (shown === "W") pen.fill(CROSS);
    pen.resetTransform();
  } else {
    pen.fillText(shown, left + side / 2, top + side * 0.55);
  }
}

function paintOdds(pen, percent, colours, left, top, side, hasRoom) {
  pen.fillStyle = percent ? colours.hit : colours.safe;
  pen.globalAlpha = percent ? (0.85 * percent) / 100 : 1;
  pen.fillRect(left, top, side, side);
  pen.globalAlpha = 1;
  pen.fillStyle = colours.text;
  if (hasRoom) pen.fillText(percent, left + side / 2, top + side * 0.55, side * 0.9);
}

// For cells too small to write in. Numbers are faint, so that the closed cells stand out.
function paintTint(pen, shown, ink, left, top, side) {
  pen.fillStyle = ink;
  pen.globalAlpha = shown in SHAPES ? 1 : 0.18;
  pen.fillRect(left, top, side, side);
  pen.globalAlpha = 1;
}

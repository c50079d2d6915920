// The wall's tiles. None ever moves: one whose session has ended stays, until another takes its place.
import { byId } from "maifi/dom.js";
import { isIdle, Tile } from "maifi/tile.js";

const WALL_BOARDS = 12;

// They outlive a visit to another view, so that Back finds each in its place.
const tiles = [];

export const liveTiles = () => tiles.filter((tile) => !tile.hasEnded);

// `boards` are those of the live tiles. It returns the sessions of the roster that are left without a tile.
export function updateWall(boards, { roster, identity }) {
  liveTiles().forEach((tile, index) => (boards[index] && tile.identity === identity ? tile.show(boards[index]) : tile.end()));
  const unseated = roster.filter(({ label }) => !liveTiles().some((tile) => tile.label === label));
  const left = [];
  for (const session of unseated.sort((a, b) => isIdle(a) - isIdle(b) || a.label - b.label)) {
    const place = placeFor(session);
    if (place < 0) left.push(session);
    else seat(new Tile(session.label, identity, false), place);
  }
  return left;
}

// An idle session gives way only to one that plays unseen.
function placeFor(session) {
  const ended = tiles.findIndex((tile) => tile.hasEnded);
  if (ended >= 0) return ended;
  if (tiles.length < WALL_BOARDS) return tiles.length;
  return isIdle(session) ? -1 : tiles.findIndex((tile) => tile.session && isIdle(tile.session));
}

function seat(tile, place) {
  const old = tiles[place];
  tiles[place] = tile;
  if (!old) return byId("wall").append(tile.card);
  tile.card.style.minHeight = `${old.card.offsetHeight}px`; // Else the rows below would move up.
  old.card.after(tile.card);
  old.remove();
}

import { colourOf } from "./colours.js";
import { element } from "./dom.js";
import { counted, memory, memoryOutOf, number, percent } from "./format.js";
import {
  bookedOn, inTrouble, isMeasured, largestFreeOn, memoryOf, ordered, sharesOn, sum,
} from "./measures.js";

const MOST_NAMESPACES = 16;

/** @param {Snapshot} snapshot */
export function totalsView({ nodes, waiting }) {
  const booked = sum(nodes, bookedOn);
  const total = sum(nodes, memoryOf);
  const [roomiest] = ordered(nodes, "room");
  const largest = roomiest ? largestFreeOn(roomiest) : 0;
  const troubled = nodes.filter(inTrouble).length;
  return element("dl", { id: "totals" },
    tile("Booked", percent(booked, total), memoryOutOf(booked, total)),
    usedTile(nodes.flatMap((node) => node.cards)),
    tile("Largest free share", memory(largest), largest > 0 ? `on ${roomiest.name}` : "no card has room"),
    tile("Stranded", memory(sum(nodes, (node) => node.strandedMiB)), "free, but fits few pods"),
    tile("Cards", number(sum(nodes, (node) => node.cards.length)),
      `on ${counted(nodes.length, "node")}${troubled > 0 ? `, ${number(troubled)} with trouble` : ""}`),
    tile("Waiting pods", number(waiting.length), waiting.length > 0 ? "reasons below" : "all have a place"));
}

/** @param {Card[]} cards */
function usedTile(cards) {
  const measured = cards.filter(isMeasured);
  const used = sum(measured, (card) => card.usedMiB || 0);
  const total = sum(measured, (card) => card.memoryMiB);
  const scope = measured.length < cards.length ? ` on ${counted(measured.length, "measured card")}` : "";
  return measured.length > 0 && tile("Used", percent(used, total), memoryOutOf(used, total) + scope);
}

/** @param {string} title @param {string} figure @param {string} detail */
function tile(title, figure, detail) {
  return element("div", {},
    element("dt", {}, title), element("dd", { class: "figure" }, figure), element("dd", {}, detail));
}

/**
 * The namespaces that hold the most, as buttons whose `data-filter` picks one or lets it go.
 * @param {GpuNode[]} nodes
 * @param {import("./filter.js").Filter} filter
 */
export function legendView(nodes, filter) {
  /** @type {Map<string, number>} */
  const held = new Map();
  for (const { namespace, memoryMiB } of nodes.flatMap(sharesOn)) {
    held.set(namespace, (held.get(namespace) || 0) + memoryMiB);
  }
  const largest = [...held].sort((a, b) => b[1] - a[1]).slice(0, MOST_NAMESPACES).sort();
  const buttons = largest.map(([namespace, mib]) => {
    const chosen = filter.words.includes(`${namespace}/`);
    return element("button", {
      "data-key": namespace, "data-filter": chosen ? "" : `${namespace}/`,
      "aria-pressed": String(chosen), class: "swatched", style: colourOf(namespace),
    }, namespace, " ", element("span", { class: "quiet" }, memory(mib)));
  });
  const others = held.size - largest.length;
  return element("div", { id: "legend", "data-key": "legend", role: "group", "aria-label": "Namespaces" },
    buttons, others > 0 && element("span", { class: "quiet" }, `and ${number(others)} more`));
}

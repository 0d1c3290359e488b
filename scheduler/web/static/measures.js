// Figures that follow from a snapshot.

/** @template T @param {T[]} items @param {(item: T) => number} amount */
export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

/** @param {GpuNode} node */
export const memoryOf = (node) => sum(node.cards, (card) => card.memoryMiB);

/** @param {GpuNode} node */
export const unplacedOn = (node) => sum(node.unplaced, (share) => share.memoryMiB);

/** @param {GpuNode} node */
export const bookedOn = (node) => sum(node.cards, (card) => card.bookedMiB) + unplacedOn(node);

/** @param {GpuNode} node */
export const largestFreeOn = (node) => Math.max(0, ...node.cards.map((card) => card.freeMiB));

/** @param {GpuNode} node */
export const sharesOn = (node) => [...node.cards.flatMap((card) => card.pods), ...node.unplaced];

/** @param {Card} card */
export const isOverfilled = (card) => card.bookedMiB > card.memoryMiB;

/** @param {Card} card */
export const isMeasured = (card) => card.usedMiB !== undefined;

/** @param {Share} share */
export const isOver = (share) => share.over === true;

/** @param {GpuNode} node */
export const inTrouble = (node) =>
  Boolean(node.closed || node.error || node.silentSince) ||
  node.unplaced.length > 0 ||
  node.cards.some((card) => card.closed || isOverfilled(card) || card.pods.some(isOver));

/** @param {GpuNode} node */
const loadOf = (node) => bookedOn(node) / Math.max(memoryOf(node), 1);

/** @type {Record<string, (node: GpuNode) => number>} */
const RANKS = {
  name: () => 0,
  room: largestFreeOn,
  load: loadOf,
  trouble: (node) => Number(inTrouble(node)),
};

const names = new Intl.Collator("en", { numeric: true });

/** @param {GpuNode[]} nodes @param {string} order A value of the page's `#order`. */
export function ordered(nodes, order) {
  return nodes
    .map((node) => ({ node, rank: RANKS[order](node) }))
    .sort((a, b) => b.rank - a.rank || names.compare(a.node.name, b.node.name))
    .map(({ node }) => node);
}

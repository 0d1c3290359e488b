// Each step of the golden angle lands in the widest gap, so few namespaces get very different hues.
const GOLDEN_ANGLE = 137.508;
const BLUE = 255;

/** @type {Map<string, number>} */
const hues = new Map();

/**
 * A style that sets `--hue`. A namespace keeps its hue for as long as the page is open.
 * @param {string} namespace
 */
export function colourOf(namespace) {
  if (!hues.has(namespace)) hues.set(namespace, Math.round(BLUE + hues.size * GOLDEN_ANGLE) % 360);
  return `--hue: ${hues.get(namespace)};`;
}

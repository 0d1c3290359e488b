import { fullName } from "./format.js";
import { sharesOn } from "./measures.js";

/** Every word must be found. A word such as `team-a/` is exactly that namespace. */
export class Filter {
  /** @param {string} text */
  constructor(text) {
    this.words = text.toLowerCase().split(/\s+/).filter(Boolean);
  }

  /** @param {PodName} pod */
  admitsPod(pod) {
    return this.words.every((word) =>
      word.endsWith("/") ? word === `${pod.namespace}/` : fullName(pod).includes(word));
  }

  /**
   * The words that the node does not satisfy by itself, and so leaves to its pods.
   * @param {GpuNode} node
   */
  forPodsOn(node) {
    const own = [node.name, ...node.cards.map((card) => card.model)].join(" ").toLowerCase();
    return new Filter(this.words.filter((word) => !own.includes(word)).join(" "));
  }

  /** @param {GpuNode} node */
  admitsNode(node) {
    const rest = this.forPodsOn(node);
    return rest.words.length === 0 || sharesOn(node).some((share) => rest.admitsPod(share));
  }
}

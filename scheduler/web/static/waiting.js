import { colourOf } from "./colours.js";
import { element } from "./dom.js";
import { counted, fullName, memory, number, time } from "./format.js";

const MOST_PODS_A_REASON = 6;

/** @param {Waiter[]} waiting @param {import("./paging.js").Pager} pager */
export function waitingView(waiting, pager) {
  const { items, buttons } = pager.cut(groupByMessage(waiting));
  return element("section", { id: "waiting", "data-key": "waiting", "aria-labelledby": "waiting-title" },
    element("header", {}, element("h2", { id: "waiting-title" }, "Waiting"), buttons),
    element("ul", { class: "panel" }, items.map(groupView)));
}

/** @param {Waiter[]} waiting */
function groupByMessage(waiting) {
  /** @type {Map<string, Waiter[]>} */
  const groups = new Map();
  for (const pod of waiting) {
    const group = groups.get(pod.message) || [];
    group.push(pod);
    groups.set(pod.message, group);
  }
  return [...groups.values()];
}

/** @param {Waiter[]} pods They all wait for the same reason. */
function groupView(pods) {
  const [{ reason, message }] = pods;
  const others = pods.length - MOST_PODS_A_REASON;
  return element("li", {},
    element("ul", { class: "waiters" },
      pods.slice(0, MOST_PODS_A_REASON).map(waiterView),
      others > 0 && element("li", { class: "quiet" }, `and ${number(others)} more, which the filter finds`)),
    element("p", {},
      element("span", { class: "badge" }, reason || "Queued"), " ", message || "waiting for its turn"));
}

/** @param {Waiter} pod */
function waiterView(pod) {
  const title = `Created ${time(pod.created)}`;
  return element("li", { class: "swatched", style: colourOf(pod.namespace), title },
    fullName(pod), " ", element("span", { class: "quiet" }, wish(pod)));
}

/** @param {Waiter} pod */
function wish({ cards, memoryMiB, whole }) {
  if (cards === 0) return "no GPU";
  if (whole) return counted(cards, "whole card");
  return cards === 1 ? memory(memoryMiB) : `${cards} × ${memory(memoryMiB)}`;
}

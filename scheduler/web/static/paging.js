import { element } from "./dom.js";
import { number } from "./format.js";

/** Shows a long list a page at a time, which keeps the document small however large the cluster is. */
export class Pager {
  /** @param {string} subject What is listed, in the plural. @param {number} size */
  constructor(subject, size) {
    this.subject = subject;
    this.size = size;
    this.page = 0;
  }

  /**
   * The items of the present page, and buttons whose `data-turn` says where they lead.
   * @template T
   * @param {T[]} all
   */
  cut(all) {
    const last = Math.max(Math.ceil(all.length / this.size) - 1, 0);
    this.page = Math.min(Math.max(this.page, 0), last);
    const start = this.page * this.size;
    const items = all.slice(start, start + this.size);
    const range = `${number(start + 1)}–${number(start + items.length)} of ${number(all.length)}`;
    const buttons = last > 0 && element("nav", { "aria-label": `Pages of ${this.subject}` },
      element("span", { role: "status" }, `${range} ${this.subject}`),
      this.button("Previous", -1, this.page === 0),
      this.button("Next", 1, this.page === last));
    return { items, buttons };
  }

  /** @param {string} label @param {number} turn @param {boolean} atEnd */
  button(label, turn, atEnd) {
    // A button that was truly disabled would drop the focus.
    return element("button", {
      "data-pager": this.subject, "data-turn": String(turn), "aria-disabled": atEnd && "true",
    }, label);
  }
}

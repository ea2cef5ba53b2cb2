// A block that opens and closes. What is closed is not drawn, so a page may hold any number of them.

/** @import { Child, View } from "../core/dom.js" */
import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";

/** What the user has opened or closed. @type {Map<string, boolean>} */
const chosen = new Map();

/** @type {(selector: string, block: { id: string, isOpen?: boolean }, summary: Child, content: () => Child) => View} */
export function disclosure(selector, { id, isOpen = false }, summary, content) {
  const open = chosen.get(id) ?? isOpen;
  /** @param {Event} event */
  const click = (event) => {
    event.preventDefault();
    chosen.set(id, !open);
    redraw();
  };
  return h(`details.${selector}`, { key: id, open }, h("summary", { on: { click } }, summary), open && content());
}

/**
 * The first `most` of a list's rows, and a button for the rest.
 * @type {<T>(id: string, items: T[], most: number, row: (item: T) => Child) => Child}
 */
export function firstOf(id, items, most, row) {
  const shown = chosen.get(id) || items.length <= most + 1 ? items : items.slice(0, most);
  const click = () => {
    chosen.set(id, true);
    redraw();
  };
  const rest = items.length - shown.length;
  return [shown.map(row), rest > 0 && h("li.more", {}, h("button", { on: { click } }, `Show ${rest} more`))];
}

// Every state that the API reports, shown in one of a few looks. Each look has its own shape as well as its colour.

/** @import { State } from "../shapes" */
import { h } from "../core/dom.js";
import { words } from "../core/format.js";
import { icon } from "./icons.js";

/** @type {[State | "reviewed" | "unproved" | "settled", string[]][]} */
const LOOKS = [
  ["running", ["running", "alive"]],
  ["waiting", ["waiting", "paused", "asked", "hung", "orphaned", "could-not-run", "waived"]],
  ["done", ["done", "passed", "accepted", "proved"]],
  ["reviewed", ["reviewed"]],
  ["unproved", ["unproved"]],
  ["settled", ["settled", "checkpoint"]],
  ["failed", ["failed", "rejected", "gaps-found"]],
  ["blocked", ["blocked", "cancelled", "interrupted"]],
  ["skipped", ["skipped", "not-checked", "ended"]],
];

/** @param {string} state */
export const lookOf = (state) => LOOKS.find(([, states]) => states.includes(state))?.[0] ?? "pending";

/** @param {string} state */
const iconOf = (state) => icon(state === "checkpoint" ? "person" : lookOf(state));

/** @type {(state: string, label?: string) => import("../core/dom.js").View} */
export const badge = (state, label = words(state)) =>
  h("span.badge", { "data-look": lookOf(state) }, iconOf(state), label);

/** The icon alone. @param {string} state */
export const mark = (state) =>
  h("span.mark", { "data-look": lookOf(state), role: "img", title: words(state) }, iconOf(state));

/** A bar in which each state takes its share. @param {string[]} states */
export function progress(states) {
  const looks = states.map(lookOf);
  const shares = ["done", "reviewed", "settled", "unproved", "running", "waiting", "failed", "blocked", "pending"].map(
    (look) => {
      const share = looks.filter((each) => each === look).length;
      return share > 0 && h("span", { "data-look": look, style: { "flex-grow": share } });
    },
  );
  return h("div.progress", { "aria-hidden": true }, shares);
}

// The results of a task's or a plan's checks.

/** @import { Check } from "../shapes" */
import { h } from "../core/dom.js";
import { empty, prose } from "../ui/parts.js";
import { badge } from "../ui/status.js";

/** @param {Check[]} checks */
export function checkList(checks) {
  if (checks.length === 0) return empty("No results", "A task's checks run when its agent has ended.");
  const items = checks.map(({ command, result, detail, waived }) =>
    h(
      "li",
      {},
      h("header", {}, h("code.lines", {}, command), badge(waived ? "waived" : result)),
      waived && h("p.muted", {}, prose(waived)),
      detail && h("pre.output", { tabindex: 0 }, detail),
    ),
  );
  return h("ul.records", {}, items);
}

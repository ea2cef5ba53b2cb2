// One thing that a reviewer found, and what became of it.

/** @import { View } from "../core/dom.js" */
/** @import { Finding } from "../shapes" */
import { h } from "../core/dom.js";
import { joined } from "../core/format.js";
import { markdown } from "./markdown.js";
import { badge, lookOf } from "./status.js";

/** @type {Record<Finding["status"], [state: string, label: string]>} */
const STATUSES = {
  open: ["failed", "Stands"],
  disputed: ["failed", "Disputed"],
  broken: ["failed", "The check cannot run"],
  "bar-moved": ["failed", "The check was changed"],
  waived: ["waiting", "Waived by the reviewer"],
  noted: ["waiting", "Does not block"],
  accepted: ["waiting", "Accepted by you"],
  fixed: ["done", "Fixed"],
  disproved: ["skipped", "Disproved"],
};

/** @type {(finding: Finding) => View} */
export function findingCard({ task, file, line, problem, proof, status, detail, objection }) {
  const [state, label] = STATUSES[status];
  const place = joined(task && `Task ${task}`, file && (line ? `${file}:${line}` : file));
  return h(
    "div.finding",
    { role: "note", "aria-label": "Review finding", "data-look": lookOf(state) },
    h("div.actions", {}, h("strong", {}, "Reviewer"), badge(state, label), h("span.place", {}, place)),
    markdown(problem),
    proof && h("p.muted", {}, "Proof: ", h("code", {}, proof)),
    objection && h("p.lines.muted", {}, `The agent objects: ${objection}`),
    detail && h("pre.output", { tabindex: 0 }, detail),
  );
}

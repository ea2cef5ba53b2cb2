// The pull request that a run delivers to: its checks, and the repairs that they led to.

/** @import { Child } from "../core/dom.js" */
/** @import { PullRequest, Run } from "../shapes" */
import { h } from "../core/dom.js";
import { badge } from "../ui/status.js";
import { outcomeBadge } from "./evidence.js";
import { panelLink } from "./links.js";

/** @type {Record<PullRequest["checks"], [state: string, label: string]>} */
const CHECKS = {
  pending: ["pending", "Checks have not ended"],
  passed: ["passed", "Checks passed"],
  failed: ["failed", "Checks failed"],
  none: ["unproved", "No check ran"],
  timed_out: ["waiting", "Checks timed out"],
};

/** @type {(run: Run) => Child} */
export function pullRequestCard(run) {
  if (!run.pull_request) return null;
  const { number, url, branch, draft, checks, failed_checks } = run.pull_request;
  const link = { href: /^https?:\/\//.test(url) && url, target: "_blank", rel: "noopener noreferrer" };
  const repairs = run.repairs.map((repair) =>
    h(
      "span.actions",
      { key: repair.id },
      h("a.subject", { href: panelLink(run, { plan: repair.id }) }, `Repair ${repair.id}`),
      outcomeBadge(repair.state, [repair]),
    ),
  );
  return h(
    "section.pull-request.card",
    { "aria-label": "Pull request" },
    h("a.subject", link, `Pull request #${number}`),
    draft && h("span.badge", {}, "Draft"),
    badge(...CHECKS[checks]),
    failed_checks.length > 0 && h("span", {}, failed_checks.join(", ")),
    repairs,
    h("span.place", {}, branch),
  );
}

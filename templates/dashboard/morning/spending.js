// Time, tokens and money, by what the agents were called for.

/** @import { Child } from "../core/dom.js" */
/** @import { PurposeSpending, Run } from "../shapes" */
import { h } from "../core/dom.js";
import { count, duration, joined, money, tokens, total, words } from "../core/format.js";

/** @type {(runs: Run[]) => Child} */
export function spending(runs) {
  const purposes = Map.groupBy(
    runs.flatMap((run) => run.purposes),
    ({ purpose }) => purpose,
  );
  return (
    purposes.size > 0 &&
    h(
      "section.stack",
      { "aria-label": "Cost by purpose" },
      h("h2.group", {}, "Cost by purpose"),
      h("ul.rows.card", {}, [...purposes].map(row)),
    )
  );
}

/** @type {(purpose: [string, PurposeSpending[]]) => Child} */
function row([purpose, parts]) {
  /** @param {Exclude<keyof PurposeSpending, "purpose">} figure */
  const sum = (figure) => total(parts.map((part) => part[figure])) ?? 0;
  const cost_usd = total(parts.map((part) => part.cost_usd));
  const used = { cost_usd, input_tokens: sum("input_tokens"), output_tokens: sum("output_tokens") };
  const cached =
    sum("cached_input_tokens") > 0 && `${Math.round((100 * sum("cached_input_tokens")) / used.input_tokens)}% cached`;
  return h(
    "li.purpose",
    { key: purpose },
    h("strong", {}, words(purpose)),
    h("strong", {}, money(cost_usd)),
    h(
      "div.muted",
      {},
      h("p", {}, joined(count(sum("calls"), "call"), duration(sum("seconds") * 1000))),
      used.input_tokens > 0 && h("p", {}, joined(tokens(used), cached)),
    ),
  );
}

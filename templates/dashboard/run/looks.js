// What a night left for a person's eyes, with the means to approve or reject it.

/** @import { View } from "../core/dom.js" */
/** @import { Look, PhaseLooks } from "../shapes" */
import { inform } from "../core/actions.js";
import { call, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, joined } from "../core/format.js";
import { watch } from "../core/resources.js";
import { ask } from "../ui/dialog.js";
import { actionButton, failure, field } from "../ui/forms.js";
import { markdown } from "../ui/markdown.js";
import { badge } from "../ui/status.js";

/** They come from the phases' own files, so that it makes no difference which run or tool left them. */
export function openLooks() {
  /** @type {PhaseLooks[]} */
  const phases = watch("/looks").data?.phases ?? [];
  return phases.flatMap(({ phase, looks }) =>
    looks.filter(({ state }) => state === "pending").map((look) => ({ phase, look })),
  );
}

/** @type {(open: { phase: string, look: Look }) => View} */
export function lookCard({ phase, look }) {
  const key = `look ${phase} ${look.number}`;
  /** @param {{ approved: boolean, remark?: string }} verdict */
  async function answer(verdict) {
    /** @type {PhaseLooks} */
    const { warning, status } = await call("POST", path`/phases/${phase}/looks/${look.number}`, verdict);
    if (warning) inform(capitalised(warning));
    else if (status === "passed") inform(`That was the last look, and phase ${phase} is complete.`);
  }
  const reject = () =>
    ask({
      title: "What is wrong?",
      draft: key,
      content: [
        h("p", {}, look.text),
        field("Your words become a gap to plan", h("textarea", { name: "remark", required: true, autofocus: true })),
      ],
      confirm: "Reject it",
      submit: ({ remark }) => answer({ approved: false, remark }),
    });
  return h(
    "section.look.card",
    { key, "aria-label": `Look ${look.number} of phase ${phase}` },
    h(
      "div.stack",
      {},
      h(
        "header",
        {},
        badge("waiting", "Take a look"),
        h("strong", {}, look.text),
        h("span.muted", {}, joined(look.plan ?? `Phase ${phase}`, look.task && `task ${look.task}`)),
      ),
      look.expected !== look.text && markdown(look.expected),
      failure(key),
    ),
    h(
      "div.actions",
      {},
      actionButton("button.primary", key, () => answer({ approved: true }), "Approve"),
      h("button", { on: { click: reject } }, "Reject…"),
    ),
  );
}

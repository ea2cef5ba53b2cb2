// The form that answers a checkpoint, an agent's question, a doubt about a check or a finding that stands.

/** @import { View } from "../core/dom.js" */
/** @import { Plan, Question, Run, RunPhase } from "../shapes" */
import { act } from "../core/actions.js";
import { h } from "../core/dom.js";
import { draftOf, forgetDraft } from "../core/drafts.js";
import { joined, taskName } from "../core/format.js";
import { ask } from "../ui/dialog.js";
import { actionButton, busy, failure, field, form } from "../ui/forms.js";
import { markdown } from "../ui/markdown.js";
import { badge } from "../ui/status.js";
import { askToAccept, steer, tryAgainButton } from "./controls.js";
import { panelLink } from "./links.js";

const APPROVAL = "approved";

/** @type {Record<Question["kind"], { title: string, prompt: string }>} */
const WORDING = {
  "human-verify": { title: "Check the work", prompt: "Or say what should change" },
  "human-action": { title: "Your turn", prompt: "Or leave an answer" },
  decision: { title: "Decide", prompt: "Answer in your own words" },
  agent: { title: "An agent asks", prompt: "Your answer" },
  gate: { title: "A check is in doubt", prompt: "Or tell the agent what to do" },
  finding: { title: "A review finding stands", prompt: "Or tell the agent what to do" },
  review: { title: "The reviewer gave no verdict", prompt: "Or leave an answer" },
};

/** A phase asks while it is being planned. @type {(run: Run, asker: Plan | RunPhase, question: Question) => View} */
export function questionForm(run, asker, question) {
  const plan = "id" in asker ? asker : undefined;
  const id = plan?.id ?? asker.phase;
  const isAboutPlan = ["finding", "review"].includes(question.kind);
  const { title, prompt } = WORDING[question.kind];
  const key = `answer ${run.run} ${id} ${question.task}`;
  const task = plan?.tasks.find(({ number }) => number === question.task);
  /** @param {string | undefined} text */
  const answer = (text) => steer(run, "answer", { plan: id, task: question.task, text }).then(() => forgetDraft(key));
  const remark = () => draftOf(key).text?.trim() ?? "";
  /** A choice or a deed takes the remark along. @type {(plain: string, spelt?: string) => Promise<void>} */
  const answerWithRemark = (plain, spelt = plain) => answer(remark() ? `${spelt}. ${remark()}` : plain);
  const approve = async () => (remark() ? askAboutRemark(remark(), answer) : answer(APPROVAL));
  const accept = { click: () => plan && askToAccept(run, plan, remark()) };
  const shortcuts = [
    question.kind === "human-verify" && actionButton("button.primary", key, approve, "Approve"),
    question.kind === "human-action" &&
      actionButton("button.primary", key, () => answerWithRemark("done"), "I have done it"),
    question.options.map((option) =>
      actionButton(
        "button.option",
        key,
        () => answerWithRemark(option.id, `${option.id} (${option.name})`),
        option.name || option.id,
      ),
    ),
    ["gate", "review"].includes(question.kind) && run.state !== "running" && tryAgainButton(run, key),
    (question.kind === "gate" || isAboutPlan) && h("button", { type: "button", on: accept }, "Accept as it is"),
  ];
  const href = panelLink(run, { plan: id, task: isAboutPlan ? null : question.task });
  const subject = plan ? h("a.subject", { href }, joined(id, task && taskName(task))) : `Planning phase ${id}`;
  return form(
    { draft: key, class: "question card", "aria-label": `Question from ${id}` },
    ({ text }) => act(key, () => answer(text)),
    h(
      "div.stack",
      {},
      h("header", {}, badge("waiting", title), subject),
      question.kind === "gate" ? h("pre.output", { tabindex: 0 }, question.text) : markdown(question.text),
      question.kind !== "decision" && plan?.folder && h("p.muted", {}, "The work is in ", h("code", {}, plan.folder)),
    ),
    h(
      "div.stack",
      {},
      h("div.actions", {}, shortcuts),
      field(prompt, h("textarea", { name: "text", rows: 2, required: true })),
      h("div.actions", {}, h("button", busy(key), "Send answer")),
      failure(key),
    ),
  );
}

/**
 * Only a plain yes approves, so an approval cannot carry a remark.
 * @type {(remark: string, answer: (text: string) => Promise<void>) => void}
 */
const askAboutRemark = (remark, answer) =>
  ask({
    title: "Send your remark?",
    content: [
      h("blockquote.lines", {}, remark),
      h("p.muted", {}, "If you send it, an agent acts on it and you are asked again. An approval goes on without it."),
    ],
    confirm: "Send the remark",
    alternative: h("button", { name: "approve", value: true }, "Approve without it"),
    submit: ({ approve }) => answer(approve ? APPROVAL : remark),
  });

// The form that answers a checkpoint, an agent's question or a doubt about a check.

/** @import { View } from "../core/dom.js" */
/** @import { Plan, Question, Run } from "../shapes" */
import { act } from "../core/actions.js";
import { h } from "../core/dom.js";
import { joined, taskName } from "../core/format.js";
import { linkWith } from "../core/route.js";
import { actionButton, busy, failure, field, form } from "../ui/forms.js";
import { prose } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { askToAccept, steer } from "./controls.js";

/** @type {Record<Question["kind"], { title: string, prompt: string, assent?: { label: string, text: string } }>} */
const WORDING = {
  "human-verify": {
    title: "Check the work",
    prompt: "Or say what should change",
    assent: { label: "Approve", text: "approved" },
  },
  "human-action": {
    title: "Your turn",
    prompt: "Or leave an answer",
    assent: { label: "I have done it", text: "done" },
  },
  decision: { title: "Decide", prompt: "Answer in your own words" },
  agent: { title: "An agent asks", prompt: "Your answer" },
  gate: { title: "A check is in doubt", prompt: "Or tell the agent what to do" },
};

/** @type {(run: Run, plan: Plan, question: Question) => View} */
export function questionForm(run, plan, question) {
  const { title, prompt, assent } = WORDING[question.kind];
  const key = `answer ${plan.id}`;
  const task = plan.tasks.find(({ number }) => number === question.task);
  /** @param {string | undefined} text */
  const answer = (text) => steer(run, "answer", { plan: plan.id, task: question.task, text });
  const shortcuts = [
    assent && actionButton("button.primary", key, () => answer(assent.text), assent.label),
    question.options.map(({ id, name }) => actionButton("button.option", key, () => answer(id), name || id)),
    question.kind === "gate" &&
      h("button", { type: "button", on: { click: () => askToAccept(run, plan) } }, "Accept as it is"),
  ];
  return form(
    { key: `${plan.id} ${question.task}`, class: "question card", "aria-label": `Question from ${plan.id}` },
    ({ text }) => act(key, () => answer(text)),
    h(
      "div.stack",
      {},
      h(
        "header",
        {},
        badge("waiting", title),
        h("a", { href: linkWith({ plan: plan.id, task: question.task }) }, joined(plan.id, task && taskName(task))),
      ),
      question.text.split("\n\n").map((paragraph) => h("p.lines", {}, prose(paragraph))),
      plan.folder && h("p.muted", {}, "The work is in ", h("code", {}, plan.folder)),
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

// Taking a landed plan or phase back.

/** @import { View } from "../core/dom.js" */
import { inform } from "../core/actions.js";
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised } from "../core/format.js";
import { ask } from "../ui/dialog.js";
import { checkbox } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { closePanel } from "./links.js";

/** `target` is what `planwave undo` takes. @type {(name: string, target: string) => View} */
export const undoButton = (name, target) =>
  h("div.actions", {}, h("button", { on: { click: () => askToUndo(name, target) } }, icon("undo"), "Undo…"));

/** @type {(name: string, target: string) => void} */
const askToUndo = (name, target) =>
  ask({
    title: `Undo ${name}?`,
    content: [
      h("p.muted", {}, "A new commit takes its work back and marks it as not done, so that it can run again."),
      checkbox({ name: "dependants", value: true }, "Also undo the finished plans that depend on it"),
    ],
    confirm: "Undo it",
    isDangerous: true,
    async submit({ dependants }) {
      /** @type {{ plans: string[], commit: string | null, warnings: string[] }} */
      const { plans, commit, warnings } = await call("POST", "/undo", { target, with_dependants: Boolean(dependants) });
      const done = `Undid ${plans.join(", ")}${commit ? ` with commit \`${commit.slice(0, 7)}\`` : ""}`;
      closePanel();
      inform(`${[done, ...warnings.map(capitalised)].join(". ")}.`);
    },
  });

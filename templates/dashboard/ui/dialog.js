// Dialogs and side panels. The browser's own modal element keeps the focus inside and gives it back.

/** @import { Child, View } from "../core/dom.js" */
import { act, forgetFailures } from "../core/actions.js";
import { h } from "../core/dom.js";
import { forgetDraft } from "../core/drafts.js";
import { redraw } from "../core/redraw.js";
import { go, linkWith } from "../core/route.js";
import { busy, failure, form } from "./forms.js";
import { icon } from "./icons.js";

/** @type {(() => View) | undefined} */
let open;

export const currentDialog = () => open?.();

export function closeDialog() {
  open = undefined;
  forgetFailures();
  redraw();
}

/**
 * Opens a form over the page. It closes once `submit` succeeds, and otherwise shows why not and keeps what was typed.
 * @param {object} dialog
 * @param {string} dialog.title
 * @param {Child} dialog.content
 * @param {string} dialog.confirm The label of the main button.
 * @param {boolean} [dialog.isDangerous]
 * @param {Child} [dialog.alternative] Another way to submit.
 * @param {string} [dialog.draft] A name under which what was typed outlasts the dialog, until it is sent.
 * @param {(values: Record<string, string>) => Promise<unknown>} dialog.submit
 */
export function ask({ title, content, confirm, isDangerous, alternative, draft, submit }) {
  const key = `dialog ${title}`;
  const finish = () => {
    if (draft) forgetDraft(draft);
    closeDialog();
  };
  forgetFailures();
  open = () =>
    modal(
      "dialog",
      title,
      h("h2", {}, title),
      closeDialog,
      form(
        { class: "stack", draft },
        (values) => act(key, () => submit(values).then(finish)),
        content,
        failure(key),
        h(
          "div.actions.reversed",
          {},
          h(isDangerous ? "button.danger" : "button.primary", busy(key), confirm),
          alternative,
        ),
      ),
    );
  redraw();
}

/**
 * A panel at the side, which is open for as long as the address has the parameters `params`.
 * @type {(panel: { title: string, context: Child, params: string[] }, ...content: Child[]) => View}
 */
export function drawer({ title, context, params }, ...content) {
  const close = () => go(linkWith(Object.fromEntries(params.map((name) => [name, null]))));
  const header = h("div", {}, h("p.context", {}, context), h("h2", {}, title));
  return modal("dialog.drawer", title, header, close, h("div.stack", {}, content));
}

/** @type {(selector: string, title: string, header: View, close: () => void, body: View) => View} */
function modal(selector, title, header, close, body) {
  return h(
    selector,
    {
      "aria-label": title,
      mounted: (dialog) => dialog.showModal(),
      leaving: (dialog) => dialog.close(),
      on: {
        close: (event) => event.target.isConnected && close(),
        // The backdrop counts as the dialog itself. A stray click there must not cost a form its text.
        mousedown: (event) => event.target.matches("dialog.drawer") && (event.preventDefault(), close()),
      },
    },
    h("header", {}, header, h("button.quiet", { "aria-label": "Close", on: { click: close } }, icon("close"))),
    body,
  );
}

// Forms and buttons. Fields hold their own values, so a redraw never disturbs typing.

/** @import { Child, Props, View } from "../core/dom.js" */
import { act, failureOf, isPending } from "../core/actions.js";
import { h } from "../core/dom.js";
import { restoreDraft, saveDraft } from "../core/drafts.js";
import { errorNotice } from "./parts.js";

/** @typedef {(values: Record<string, string>, form: HTMLFormElement) => unknown} Submit */

/**
 * `submit` gets the fields' values, with that of the button that was pressed. With `draft`, what is typed is kept
 * under that name until it is forgotten.
 * @type {(props: Props & { draft?: string }, submit: Submit, ...content: Child[]) => View}
 */
export function form({ draft, ...props }, submit, ...content) {
  const on = {
    /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
    submit(event) {
      event.preventDefault();
      const values = [...new FormData(event.currentTarget, event.submitter)];
      const texts = values.map(([name, value]) => [name, String(value).replaceAll("\r\n", "\n").trim()]);
      submit(Object.fromEntries(texts), event.currentTarget);
    },
    /** @param {{ currentTarget: HTMLFormElement }} event */
    input: (event) => draft && saveDraft(draft, event.currentTarget),
  };
  /** @param {HTMLFormElement} element */
  const mounted = (element) => draft && restoreDraft(draft, element);
  return h("form", { key: draft, ...props, on, mounted }, content);
}

/** @type {(label: string, control: View) => View} */
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** @type {(props: Props, ...label: Child[]) => View} */
export const checkbox = (props, ...label) =>
  h("label.choice", {}, h("input", { type: "checkbox", ...props }), h("span", {}, label));

/** @type {(props: Props, options: [value: string, label: string][], chosen?: string) => View} */
export const select = (props, options, chosen) =>
  h(
    "select",
    props,
    options.map(([value, label]) => h("option", { key: value, value, selected: value === chosen }, label)),
  );

/**
 * Marks a button while the action `key` is under way. `disabled` would throw the keyboard's focus away.
 * @param {string} key
 */
export const busy = (key) => ({ "aria-disabled": isPending(key) });

/** @type {(selector: string, key: string, work: () => Promise<unknown>, ...label: Child[]) => View} */
export const actionButton = (selector, key, work, ...label) =>
  h(selector, { type: "button", ...busy(key), on: { click: () => act(key, work) } }, label);

/** Why the action `key` failed, if it did. @param {string} key */
export const failure = (key) => errorNotice(failureOf(key));

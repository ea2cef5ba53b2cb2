// Small pieces that many views share.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Resource } from "../core/resources.js" */
import { h } from "../core/dom.js";
import { capitalised } from "../core/format.js";
import { errors } from "../core/resources.js";
import { linkWith, route } from "../core/route.js";
import { icon } from "./icons.js";

/** Text in which what stands between backticks is shown as code. @param {string} text */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @type {(look: "failed" | "waiting", ...content: Child[]) => View} */
export const notice = (look, ...content) =>
  h("div.notice", { "data-look": look }, icon(look === "failed" ? "failed" : "warning"), h("div", {}, content));

/** @param {(Error & { help?: string }) | undefined} error */
export const errorNotice = (error) =>
  error &&
  notice(
    "failed",
    h("p.lines", { role: "alert" }, prose(capitalised(error.message))),
    error.help && h("p.lines.muted", {}, prose(capitalised(error.help))),
  );

/** @type {(title: string, text: string, ...actions: Child[]) => View} */
export const empty = (title, text, ...actions) =>
  h("div.empty", {}, icon("waves"), h("h2", {}, title), h("p.muted", {}, prose(text)), h("div.actions", {}, actions));

/** @type {WeakSet<Error>} */
const shownInPlace = new WeakSet();

/** An error that `loaded` has not shown, because there was older data to show. */
export const hiddenError = () => errors().find((error) => !shownInPlace.has(error));

/**
 * Shows a resource's data, or else why there is none.
 * @type {(resource: Resource<any>, view: (data: any) => Child) => Child}
 */
export function loaded({ data, error }, view) {
  if (data !== undefined) return view(data);
  if (error) shownInPlace.add(error);
  return errorNotice(error) ?? h("p.loading", { role: "status" }, icon("running"), "Loading…");
}

/** @type {(title: Child, subtitle: Child, ...actions: Child[]) => View} */
export const heading = (title, subtitle, ...actions) =>
  h("div.heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, subtitle)), h("div.actions", {}, actions));

/** Labelled figures; one without a value is left out. @param {Record<string, Child>} figures */
export const facts = (figures) =>
  h(
    "dl.facts",
    {},
    Object.entries(figures).map(([label, value]) => value && h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );

/** @type {(title: string, items: string[]) => Child} */
export const titledList = (title, items) =>
  items.length > 0 &&
  h(
    "section",
    {},
    h("h3", {}, title),
    h(
      "ul.bullets",
      {},
      items.map((item) => h("li.lines", {}, prose(item))),
    ),
  );

/**
 * Tabs whose choice is the address's parameter `param`. The first is the default.
 * @type {(param: string, label: string, panes: Record<string, () => Child>) => Child}
 */
export function tabs(param, label, panes) {
  const names = Object.keys(panes);
  const chosen = names.find((name) => name === route().params.get(param)) ?? names[0] ?? "";
  const links = names.map((name) =>
    h("a", { href: linkWith({ [param]: name }), "aria-current": name === chosen }, capitalised(name)),
  );
  return [h("nav.tabs", { "aria-label": label }, links), h("div.pane", { key: chosen }, panes[chosen]?.())];
}

/** @type {WeakSet<Element>} */
const scrolledUp = new WeakSet();

/**
 * A box that follows its growing content, until the reader scrolls up.
 * @type {(selector: string, label: string, ...content: Child[]) => View}
 */
export function tail(selector, label, ...content) {
  /** @param {{ target: Element }} event */
  const scroll = ({ target: box }) =>
    box.scrollHeight - box.scrollTop - box.clientHeight > 24 ? scrolledUp.add(box) : scrolledUp.delete(box);
  /** @param {Element} box */
  const drawn = (box) => scrolledUp.has(box) || box.scrollTo({ top: box.scrollHeight });
  return h(selector, { tabindex: 0, role: "region", "aria-label": label, on: { scroll }, drawn }, content);
}

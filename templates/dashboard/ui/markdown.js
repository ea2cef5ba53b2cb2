// Markdown from plans, agents and users. The server parses it into a tree of harmless elements; see `POST /markdown`.

/** @import { Child, View } from "../core/dom.js" */
/** @import { MarkdownNode } from "../shapes" */
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { resource } from "../core/resources.js";

/** In characters. Anything longer is output rather than writing, and stays plain. */
const LONGEST = 100_000;

/** @type {Record<string, import("../core/dom.js").Props>} */
const PROPS = {
  a: { target: "_blank", rel: "noopener noreferrer" },
  // The keyboard must be able to scroll these.
  pre: { tabindex: 0 },
  table: { tabindex: 0 },
};

/** @type {(text: string) => View} */
export function markdown(text) {
  const parse = () => call("POST", "/markdown", { text });
  const nodes = text.length <= LONGEST && resource(`markdown ${text}`, parse, Infinity).data?.nodes;
  return h("div.markdown", {}, nodes ? nodes.map(view) : h("p.lines", {}, text));
}

/** @type {(node: MarkdownNode) => Child} */
const view = ({ tag, text, href, start, children = [] }) =>
  tag ? h(tag, { ...PROPS[tag], href, start }, children.map(view)) : text;

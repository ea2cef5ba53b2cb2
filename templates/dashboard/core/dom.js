// Describes elements and patches the page to match. Elements that stay are never replaced, which is what keeps focus,
// scroll positions and typed text through live updates. Strings only ever become text nodes and attribute values.

/**
 * @typedef {object} Special
 * @property {string | number} [key] Tells siblings apart when they come, go or move.
 * @property {Record<string, string | number>} [style]
 * @property {Record<string, (event: any) => unknown>} [on] Listeners, by event type.
 * @property {(element: any) => void} [mounted] Called once the element is on the page.
 * @property {(element: any) => void} [drawn] Called after every redraw.
 * @property {(element: any) => void} [leaving] Called before its parent removes it.
 * @typedef {Special & Record<string, unknown>} Props Anything that is not special is an attribute.
 * @typedef {{ tag: string, props: Props, children: Child[] }} View
 * @typedef {View | string | number | false | null | undefined | Children} Child
 * @typedef {{ [index: number]: Child, length: number }} Children
 * @typedef {{ node: Element | Text, props: Props, parts: Map<string, Part> }} Part
 */

const SPECIAL = new Set(["key", "style", "on", "mounted", "drawn", "leaving"]);
const SVG_TAGS = new Set(["svg", "path"]);

/** @type {WeakMap<Element, Part>} */
const roots = new WeakMap();

/**
 * @param {string} selector A tag and its classes, such as `button.primary`.
 * @param {Props} [props]
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  return { tag, props: { ...props, class: [...classes, props.class].filter(Boolean).join(" ") || null }, children };
}

/** @type {(container: Element, content: Child) => void} */
export function render(container, content) {
  const root = roots.get(container) ?? { node: container, props: {}, parts: new Map() };
  roots.set(container, root);
  /** @type {(() => void)[]} */
  const hooks = [];
  patchChildren(root, [content], hooks);
  hooks.forEach((hook) => hook());
}

/**
 * Names each child by its key, or else by its place, in which absent children count too.
 * @type {(children: Child[], path?: string) => [string, View | string][]}
 */
function named(children, path = "") {
  return children.flatMap((child, index) => {
    if (Array.isArray(child)) return named(child, `${path}${index}.`);
    if (child === false || child === null || child === undefined || child === "") return [];
    if (typeof child !== "object") return [[`${path}${index}`, String(child)]];
    const view = /** @type {View} */ (child);
    return [[`${path}${view.props.key ?? index}<${view.tag}>`, view]];
  });
}

/** @type {(parent: Part, children: Child[], hooks: (() => void)[]) => void} */
function patchChildren(parent, children, hooks) {
  /** @type {Map<string, View | string>} */
  const wanted = new Map();
  // A faulty phase can hold two plans with one id, and both must show.
  for (const [name, child] of named(children)) wanted.set(wanted.has(name) ? `${name}${wanted.size}` : name, child);
  for (const [name, part] of parent.parts) {
    if (wanted.has(name)) continue;
    part.props.leaving?.(part.node);
    part.node.remove();
    parent.parts.delete(name);
  }
  let next = parent.node.firstChild;
  for (const [name, child] of wanted) {
    const part = parent.parts.get(name) ?? create(child, hooks);
    parent.parts.set(name, part);
    if (typeof child === "string") patchText(/** @type {Text} */ (part.node), child);
    else patchElement(part, child, hooks);
    if (part.node === next) next = next.nextSibling;
    else parent.node.insertBefore(part.node, next);
  }
}

/** @type {(child: View | string, hooks: (() => void)[]) => Part} */
function create(child, hooks) {
  if (typeof child === "string") return { node: new Text(), props: {}, parts: new Map() };
  const node = SVG_TAGS.has(child.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", child.tag)
    : document.createElement(child.tag);
  hooks.push(() => child.props.mounted?.(node));
  return { node, props: {}, parts: new Map() };
}

/** @type {(node: Text, text: string) => void} */
function patchText(node, text) {
  if (text === node.data) return;
  // Appending keeps a selection in a growing log.
  if (text.startsWith(node.data)) node.appendData(text.slice(node.length));
  else node.data = text;
}

/** @type {(part: Part, view: View, hooks: (() => void)[]) => void} */
function patchElement(part, { props, children }, hooks) {
  const element = /** @type {HTMLElement} */ (part.node);
  const before = part.props;
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name] ?? false;
    if (SPECIAL.has(name) || value === (before[name] ?? false)) continue;
    if (value === false) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  for (const name of Object.keys({ ...before.style, ...props.style })) {
    element.style.setProperty(name, String(props.style?.[name] ?? ""));
  }
  for (const [type, listener] of Object.entries(before.on ?? {})) element.removeEventListener(type, listener);
  for (const [type, listener] of Object.entries(props.on ?? {})) element.addEventListener(type, listener);
  part.props = props;
  patchChildren(part, children, hooks);
  if (props.drawn) hooks.push(() => props.drawn?.(element));
}

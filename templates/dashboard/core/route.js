// What is on screen lives in the address, as `#/view?name=value`, so that reloading and going back work.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Params */

export function route() {
  const [, view = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)/) ?? [];
  const params = new URLSearchParams(query);
  // A run's address once had no view's name.
  return { view: view || (params.has("run") ? "run" : ""), params };
}

/** @type {(view: string, params?: Params) => string} */
export function link(view, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value !== null && value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `#/${view}${given.length ? `?${query}` : ""}`;
}

/**
 * A link to the present view with some parameters changed; null removes one.
 * @param {Params} changes
 */
export function linkWith(changes) {
  const { view, params } = route();
  return link(view, { ...Object.fromEntries(params), ...changes });
}

/** @param {string} address */
export function go(address) {
  location.hash = address;
}

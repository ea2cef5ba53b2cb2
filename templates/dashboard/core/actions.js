// What the user has asked the server to do: each request runs once at a time, and its failure is kept to be shown.

import { redraw } from "./redraw.js";
import { expire } from "./resources.js";

/** @type {Set<string>} */
const pending = new Set();
/** @type {Map<string, Error>} */
const failures = new Map();

/** @param {string} key */
export const isPending = (key) => pending.has(key);
/** @param {string} key */
export const failureOf = (key) => failures.get(key);
export const forgetFailures = () => failures.clear();

/** @type {(key: string, work: () => Promise<unknown>) => Promise<void>} */
export async function act(key, work) {
  if (pending.has(key)) return;
  pending.add(key);
  forgetFailures();
  redraw();
  try {
    await work();
  } catch (error) {
    failures.set(key, /** @type {Error} */ (error));
  }
  pending.delete(key);
  expire();
  redraw();
}

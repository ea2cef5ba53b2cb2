// What the user has asked the server to do: each request runs once at a time, and what came of it is kept to be shown.

import { redraw } from "./redraw.js";
import { expire } from "./resources.js";

/** @type {Set<string>} */
const pending = new Set();
/** @type {Map<string, Error>} */
const failures = new Map();
/** The failures that this drawing has a place for. @type {Set<string>} */
const placed = new Set();
let news = "";

/** @param {string} key */
export const isPending = (key) => pending.has(key);
export const forgetFailures = () => failures.clear();

/** @param {string} key */
export function failureOf(key) {
  placed.add(key);
  return failures.get(key);
}

/** Called last in a drawing. A form may be gone by the time its request fails. */
export function unplacedFailure() {
  const failure = [...failures].find(([key]) => !placed.has(key));
  placed.clear();
  return failure?.[1];
}

/** Says that a request did something other than what was asked. @param {string} text */
export const inform = (text) => void (news = text);
export const latestNews = () => news;

/** The user has gone on to something else. */
export function dismiss() {
  if (failures.size === 0 && !news) return;
  forgetFailures();
  news = "";
  redraw();
}

/** @type {(key: string, work: () => Promise<unknown>) => Promise<void>} */
export async function act(key, work) {
  if (pending.has(key)) return;
  pending.add(key);
  dismiss();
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

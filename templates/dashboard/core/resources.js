// Server data that stays fresh for as long as the page shows it. A view asks for what it needs each time it is drawn,
// and whatever a drawing did not ask for is dropped.

import { call } from "./api.js";
import { redraw } from "./redraw.js";

/**
 * The last good data stays beside an error.
 * @template T
 * @typedef {{ data?: T, error?: Error }} Resource
 */
/** @typedef {Resource<any> & { load: () => Promise<any>, every: number, due: number, busy: boolean }} Slot */

const RETRY_MS = 3000;

/** @type {Map<string, Slot>} */
const slots = new Map();
/** @type {Set<string>} */
const asked = new Set();

/**
 * Reads `target` now, and again every so many milliseconds.
 * @type {(target: string, every?: number) => Resource<any>}
 */
export const watch = (target, every = 3000) => resource(target, () => call("GET", target), every);

/** @type {(key: string, load: () => Promise<any>, every: number) => Resource<any>} */
export function resource(key, load, every) {
  asked.add(key);
  const slot = slots.get(key) ?? { load, every, due: 0, busy: false };
  // A task that has just ended has a last piece of log to read.
  if (slot.every !== every) Object.assign(slot, { every, due: 0 });
  slots.set(key, slot);
  return slot;
}

/** Why the data that this drawing has asked for so far could not be read. */
export const errors = () => [...asked].flatMap((key) => slots.get(key)?.error ?? []);

/** Called after each drawing. */
export function settle() {
  for (const key of slots.keys()) if (!asked.has(key)) slots.delete(key);
  asked.clear();
  poll();
}

/** Reads again, at the next poll, everything whose key begins with `prefix`. */
export function expire(prefix = "") {
  for (const [key, slot] of slots) if (key.startsWith(prefix)) slot.due = 0;
}

export function poll() {
  for (const slot of slots.values()) if (!slot.busy && slot.due <= Date.now()) read(slot);
}

/** @param {Slot} slot */
async function read(slot) {
  Object.assign(slot, { busy: true, due: Infinity });
  try {
    Object.assign(slot, { data: await slot.load(), error: undefined });
  } catch (error) {
    slot.error = /** @type {Error} */ (error);
  }
  // If it expired meanwhile, it stays due.
  Object.assign(slot, { busy: false, due: Math.min(slot.due, Date.now() + (slot.error ? RETRY_MS : slot.every)) });
  redraw();
}

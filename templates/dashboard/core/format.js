// Numbers, times and names as people read them.

/** @import { Run, RunPhase, Spending } from "../shapes" */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const clockTime = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

/** Stands for a figure that nobody reported. */
export const UNKNOWN = "–";

/** @type {(amount: number, noun: string) => string} */
export const count = (amount, noun) => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {string | number} time */
export const clock = (time) => clockTime.format(new Date(time));
/** @param {string} time */
export const moment = (time) => dayAndTime.format(new Date(time));

/** @param {number | null} dollars */
export function money(dollars) {
  if (dollars === null) return UNKNOWN;
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

/** @param {Spending} spending */
export function tokens({ input_tokens, output_tokens }) {
  if (input_tokens + output_tokens === 0) return UNKNOWN;
  return `${compact.format(input_tokens)} in, ${compact.format(output_tokens)} out`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours) return `${hours}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** @type {(start: string, end: string | null) => string} */
export const elapsed = (start, end) => duration((end ? Date.parse(end) : Date.now()) - Date.parse(start));

/** `could-not-run` becomes `Could not run`. @param {string} slug */
export const words = (slug) => capitalised(slug.replaceAll(/[-_]/g, " "));
/** @param {string} text */
export const capitalised = (text) => text.replace(/^./u, (first) => first.toUpperCase());

/** A task's name without the number that plans repeat in it. @param {{ name: string, number: number }} task */
export const taskName = (task) => task.name.replace(/^Task \d+\s*[:.–—-]\s*/i, "") || `Task ${task.number}`;

/** @param {(string | number | false | null | undefined)[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {number} size */
export function bytes(size) {
  if (size >= 2 ** 20) return `${(size / 2 ** 20).toFixed(2)} MB`;
  return `${Math.round(size / 2 ** 10)} kB`;
}

/** The sum of the figures that are known, if any is. @type {(figures: (number | null)[]) => number | null} */
export const total = (figures) => figures.reduce((sum, each) => (each === null ? sum : (sum ?? 0) + each), null);

/** @param {Run} run */
export function phasesOf({ phases }) {
  const [first, last] = [phases[0], phases.at(-1)];
  if (!first || !last) return "Planning";
  return first === last ? phaseTitle(first) : `Phases ${first.phase} to ${last.phase}`;
}

/** A phase's name is what follows the number in its folder's; a task list goes by its path. @param {RunPhase} phase */
export function phaseTitle({ phase, path }) {
  if (/\.md$/i.test(path)) return path;
  const name = path.match(/(?:^|\/)[\d.]+[a-z]?-([^/]+)$/i)?.[1];
  return name ? `Phase ${phase}: ${words(name)}` : `Phase ${phase}`;
}

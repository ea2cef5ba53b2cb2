// An agent's log, a page at a time, so that its size does not matter. The last page follows the agent.

/** @import { Child } from "../core/dom.js" */
/** @import { LogPage } from "../shapes" */
import { h } from "../core/dom.js";
import { bytes } from "../core/format.js";
import { watch } from "../core/resources.js";
import { linkWith, route } from "../core/route.js";
import { empty, loaded, tail } from "./parts.js";

const PAGE_BYTES = 48 * 1024;
/** A page begins with a whole line, so the next one must reach back to the line that this one cut. */
const OVERLAP_BYTES = 8 * 1024;

/**
 * @param {string} target A log's route.
 * @param {{ isLive: boolean, attempt?: number }} source
 * @returns {Child}
 */
export function logView(target, { isLive, attempt }) {
  const before = route().params.get("before");
  const query = new URLSearchParams({ limit: String(PAGE_BYTES) });
  if (attempt) query.set("attempt", String(attempt));
  if (before) query.set("before", before);
  return loaded(watch(`${target}?${query}`, isLive && !before ? 1000 : Infinity), (reply) => {
    /** @type {LogPage | undefined} */
    const page = reply.logs ? reply.logs[0] : reply;
    if (!page) return empty("No log", "This machine has no log of that agent.");
    if (page.size === 0) return empty("No log", "The agent has printed nothing.");
    const log = before
      ? h("pre.log", { key: before, tabindex: 0, role: "region", "aria-label": "Log" }, page.log)
      : tail("pre.log", "Log", page.log);
    return [(page.start > 0 || before) && pager(page, before === null), log];
  });
}

/** @type {(page: LogPage, isLast: boolean) => Child} */
function pager({ start, end, size }, isLast) {
  /** @type {(label: string, before: number) => Child} */
  const turn = (label, before) => h("a.button", { href: linkWith({ before: before < size ? before : null }) }, label);
  return h(
    "nav.actions.pager",
    { "aria-label": "Pages of the log" },
    h("span.muted", {}, `${bytes(start)} to ${bytes(end)} of ${bytes(size)}`),
    start > 0 && [turn("Start", PAGE_BYTES), turn("Earlier", start)],
    !isLast && [turn("Later", end + PAGE_BYTES - OVERLAP_BYTES), turn("End", size)],
  );
}

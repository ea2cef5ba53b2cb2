// The run's events, one line each.

/** @import { Entry } from "../shapes" */
import { h } from "../core/dom.js";
import { clock, count, moment } from "../core/format.js";
import { go, linkWith, route } from "../core/route.js";
import { checkbox } from "../ui/forms.js";
import { prose, tail } from "../ui/parts.js";

const MOST_SHOWN = 1000;
const LOOKS = { good: "done", attention: "waiting", bad: "failed", plain: "pending", detail: "skipped" };

/** @param {Entry[]} entries */
export function eventList(entries) {
  const detailed = route().params.has("detail");
  const wanted = entries.filter((entry) => detailed || entry.tone !== "detail");
  const change = () => go(linkWith({ detail: detailed ? null : true }));
  const total = wanted.length > MOST_SHOWN ? `The last ${MOST_SHOWN} events` : count(wanted.length, "event");
  return h(
    "div.events.card",
    {},
    h("header", {}, h("span.muted", {}, total), checkbox({ checked: detailed, on: { change } }, "Show every step")),
    tail("div.scroller", "Events", h("ol", {}, wanted.slice(-MOST_SHOWN).map(line))),
  );
}

/** @param {Entry} entry */
const line = ({ id, at, tone, message }) =>
  h(
    "li",
    { key: id, "data-look": LOOKS[tone] },
    h("time", { datetime: at, title: moment(at) }, clock(at)),
    h("span", {}, prose(message)),
  );

// A git patch, file by file.

import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { empty } from "../ui/parts.js";

/** A lock file or a generated bundle must not freeze the page. */
const MOST_LINES = 1500;
/** @type {Record<string, string>} */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {string} patch */
export function diffView(patch) {
  if (!patch.trim()) return empty("No changes", "A task's diff appears once its work is committed or set aside.");
  return patch.split(/^(?=diff --git )/m).map(file);
}

/** @param {string} patch */
function file(patch) {
  const [first = "", ...rest] = patch.trimEnd().split("\n");
  const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
  // Without hunks, git's own header says what happened: a rename, a new mode or a binary file.
  const lines = rest.slice(Math.max(0, firstHunk));
  /** @param {string} sign */
  const tally = (sign) => lines.filter((line) => line.startsWith(sign)).length;
  const shown = lines
    .slice(0, MOST_LINES)
    .map((line) => h("span", { class: LINE_CLASSES[line.charAt(0)] }, `${line}\n`));
  return h(
    "details.diff",
    { open: lines.length <= MOST_LINES },
    h(
      "summary",
      {},
      h("code", {}, first.match(/ "?b\/(.*?)"?$/)?.[1] ?? first),
      h("span", { "data-look": "done" }, `+${tally("+")}`),
      h("span", { "data-look": "failed" }, `−${tally("-")}`),
    ),
    h(
      "pre",
      { tabindex: 0 },
      shown,
      lines.length > MOST_LINES && `… and ${count(lines.length - MOST_LINES, "more line")}`,
    ),
  );
}

// A git patch, file by file, with a reviewer's findings beside the lines that they concern.

/** @import { Child } from "../core/dom.js" */
/** @import { FilePatch, Line } from "../core/patch.js" */
/** @import { Finding } from "../shapes" */
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { filesIn } from "../core/patch.js";
import { disclosure } from "./disclosure.js";
import { findingCard } from "./finding.js";
import { empty } from "./parts.js";

/** Of one file, and of all that are open at first: a lock file or a generated bundle must not freeze the page. */
const MOST_LINES = 1500;
const LONGEST_LINE = 2000;

/** @type {(patch: string, findings?: Finding[]) => Child} */
export function diffView(patch, findings = []) {
  const files = filesIn(patch);
  /** @type {(finding: Finding, file: FilePatch) => boolean} */
  const concerns = (finding, file) => finding.file?.replace(/^\.\//, "") === file.name;
  let room = MOST_LINES;
  return [
    findings.filter((finding) => !files.some((file) => concerns(finding, file))).map(findingCard),
    files.length === 0 && empty("No changes", "A diff appears once work has been judged, committed or set aside."),
    files.map((file, index) => {
      const own = findings.filter((finding) => concerns(finding, file));
      const fits = file.lines.length <= room;
      if (fits) room -= file.lines.length;
      const summary = [
        h("code", {}, file.name),
        h("span", { "data-look": "done" }, `+${file.added}`),
        h("span", { "data-look": "failed" }, `−${file.removed}`),
        own.length > 0 && h("span", { "data-look": "waiting" }, count(own.length, "finding")),
      ];
      const block = { id: `diff ${index} ${file.name}`, isOpen: fits || own.length > 0 };
      return disclosure("diff", block, summary, () => body(file, own));
    }),
  ];
}

/** @type {(file: FilePatch, findings: Finding[]) => Child} */
function body({ lines }, findings) {
  const shown = lines.slice(0, MOST_LINES);
  /** @type {(finding: Finding, line: Line) => boolean} */
  const isAt = (finding, line) => finding.line === line.number;
  const rows = shown.map((line) => [
    h("div.line", { class: line.kind, "data-line": line.number }, cut(line.text)),
    findings.filter((finding) => isAt(finding, line)).map(findingCard),
  ]);
  return [
    findings.filter((finding) => !shown.some((line) => isAt(finding, line))).map(findingCard),
    rows,
    lines.length > MOST_LINES && h("div.line.hunk", {}, `… and ${count(lines.length - MOST_LINES, "more line")}`),
  ];
}

/** @param {string} text */
const cut = (text) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text);

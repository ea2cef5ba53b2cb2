// Reads git's patch format.

/**
 * @typedef {{ text: string, kind: "added" | "removed" | "hunk" | "same", number?: number }} Line `number` is that in
 * the new file.
 * @typedef {{ name: string, lines: Line[], added: number, removed: number }} FilePatch
 */

/** The page is drawn every second, and a patch can be long. */
let last = { patch: "", files: /** @type {FilePatch[]} */ ([]) };

/** @param {string} patch */
export function filesIn(patch) {
  if (patch !== last.patch) last = { patch, files: patch.trim() ? patch.split(/^(?=diff --git )/m).map(file) : [] };
  return last.files;
}

/** @type {(patch: string) => FilePatch} */
function file(patch) {
  const [first = "", ...rest] = patch.trimEnd().split("\n");
  const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
  let next = 0;
  /** @type {(text: string) => Line} */
  const line = (text) => {
    if (text.startsWith("+")) return { text, kind: "added", number: next++ };
    if (text.startsWith("-")) return { text, kind: "removed" };
    if (text.startsWith(" ")) return { text, kind: "same", number: next++ };
    next = Number(text.match(/^@@ \S+ \+(\d+)/)?.[1] ?? next);
    return { text, kind: "hunk" };
  };
  // Without hunks, git's own header says what happened: a rename, a new mode or a binary file.
  const lines = rest.slice(Math.max(0, firstHunk)).map(line);
  /** @param {Line["kind"]} kind */
  const tally = (kind) => lines.filter((each) => each.kind === kind).length;
  return { name: first.match(/ "?b\/(.*?)"?$/)?.[1] ?? first, lines, added: tally("added"), removed: tally("removed") };
}

// Line icons on a 16 by 16 grid.

import { h } from "../core/dom.js";

const RING = "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8Z";
const TRIANGLE = "M8 2.2l6.3 11.3H1.7ZM8 6.5v3M8 11.5v.1";

const OUTLINES = {
  pending: RING,
  running: "M8 1.8A6.2 6.2 0 1 1 1.8 8",
  waiting: `${RING}M6.5 5.8v4.4M9.5 5.8v4.4`,
  done: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failed: `${RING}M6 6l4 4M10 6l-4 4`,
  blocked: `${RING}M3.7 12.3l8.6-8.6`,
  skipped: `${RING}M5.5 8h5`,
  settled: "M3.5 8.5l3 3 6-7",
  unproved: TRIANGLE,
  reviewed:
    "M1.3 8C3 4.9 5.2 3.4 8 3.4S13 4.9 14.7 8C13 11.1 10.8 12.6 8 12.6S3 11.1 1.3 8ZM8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6Z",
  warning: TRIANGLE,
  person: "M8 2.2a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM2.8 13.8c.5-2.6 2.6-3.8 5.2-3.8s4.7 1.2 5.2 3.8",
  play: "M4.5 2.8v10.4L13 8Z",
  stop: "M4 4h8v8H4Z",
  retry: "M13.3 8A5.3 5.3 0 1 1 11.6 4.1M12.2 1.5v3h-3",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.7 3.7 0 0 1 0 7.4H6",
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  theme: `${RING}M8 1.8v12.4M8 5h5.4M8 8h6.2M8 11h5.4`,
  waves: "M1.5 6c2.2-3.3 4.3-3.3 6.5-.6s4.3 2.7 6.5-.6M1.5 11.5c2.2-3.3 4.3-3.3 6.5-.6s4.3 2.7 6.5-.6",
};

/** @typedef {keyof typeof OUTLINES} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  h(`svg.icon.icon-${name}`, { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: OUTLINES[name] }));

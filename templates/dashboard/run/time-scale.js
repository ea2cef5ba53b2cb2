// Maps times to places on the timeline. A run may pause overnight, so long stretches in which nobody worked are folded.

/** @typedef {{ start: number, end: number }} Span */

const SHORTEST_FOLD_MS = 30_000;
/** Of the busy time: a pause longer than this is folded, and then takes a quarter of it. */
const FOLD_SHARE = 0.25;
const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

/**
 * @param {Span[]} spans At least one.
 * @param {number} mostTicks
 */
export function timeScale(spans, mostTicks) {
  const busy = lengthOf(merged(spans, 0));
  const stretches = merged(spans, Math.max(SHORTEST_FOLD_MS, busy * FOLD_SHARE));
  const foldLength = (lengthOf(stretches) * FOLD_SHARE) / 4;
  const total = Math.max(1, lengthOf(stretches) + foldLength * (stretches.length - 1));

  /** From 0 to 1. @param {number} time */
  const place = (time) => {
    const begun = stretches.filter(({ start }) => start <= time);
    const worked = lengthOf(begun.map(({ start, end }) => ({ start, end: Math.min(end, time) })));
    return (worked + foldLength * (begun.length - 1)) / total;
  };

  const step = 1000 * (STEPS_S.find((seconds) => total / (seconds * 1000) <= mostTicks) ?? total / 1000);
  /** @type {number[]} */
  const ticks = [];
  for (const { start, end } of stretches) {
    for (let time = Math.ceil(start / step) * step; time <= end; time += step) {
      const last = ticks.at(-1);
      if (last === undefined || place(time) - place(last) >= 0.9 / mostTicks) ticks.push(time);
    }
  }
  const folds = stretches.slice(1).map(({ start }, index) => ({ start: stretches[index]?.end ?? start, end: start }));
  return { place, ticks, folds };
}

/** @param {Span[]} spans */
const lengthOf = (spans) => spans.reduce((sum, { start, end }) => sum + end - start, 0);

/**
 * Joins spans that lie at most `gap` apart.
 * @type {(spans: Span[], gap: number) => Span[]}
 */
function merged(spans, gap) {
  /** @type {Span[]} */
  const joined = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start - last.end <= gap) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

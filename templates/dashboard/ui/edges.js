// The lines from each plan to those that depend on it, drawn once the browser has placed the cards.

/** @import { PlanNode } from "./graph.js" */
import { h, render } from "../core/dom.js";

/** From a card's top to where lines meet it. */
const PORT = 24;
/** From the top of the first cards up to the lane in which long lines pass them. */
const LANE = 9;

/** @type {(waves: HTMLElement, plans: PlanNode[]) => void} */
export function drawEdges(waves, plans) {
  const byId = new Map(plans.map((plan) => [plan.id, plan]));
  const elements = /** @type {HTMLElement[]} */ ([...waves.querySelectorAll(".plan")]);
  const cards = new Map(elements.map((card) => [card.dataset.plan, card]));
  const gutter = parseFloat(getComputedStyle(waves).columnGap);
  const lane = (elements[0]?.offsetTop ?? 0) - LANE;
  const lines = plans.flatMap((plan) => {
    // A dependency that another one already has would only add clutter.
    const implied = new Set(plan.depends_on.flatMap((id) => byId.get(id)?.depends_on ?? []));
    return plan.depends_on.map((id) => {
      const [from, to] = [cards.get(id), cards.get(plan.id)];
      if (!from || !to || implied.has(id) || from.offsetLeft >= to.offsetLeft) return null;
      const look = byId.get(id)?.state !== "done" ? "pending" : plan.state === "running" ? "running" : "done";
      return h("path", { d: outline(from, to, gutter, lane), "data-look": look });
    });
  });
  render(/** @type {Element} */ (waves.querySelector(".edges")), lines);
}

/** @type {(from: HTMLElement, to: HTMLElement, gutter: number, lane: number) => string} */
function outline(from, to, gutter, lane) {
  const [x1, y1] = [from.offsetLeft + from.offsetWidth, from.offsetTop + PORT];
  const [x2, y2] = [to.offsetLeft, to.offsetTop + PORT];
  /** Crosses the gutter that begins at `x`. @type {(x: number, fromY: number, toY: number) => string} */
  const cross = (x, fromY, toY) => `C${x + gutter * 0.6} ${fromY} ${x + gutter * 0.2} ${toY} ${x + gutter - 8} ${toY}`;
  const isNeighbour = x2 - x1 < 2 * gutter;
  const way = isNeighbour ? cross(x1, y1, y2) : `${cross(x1, y1, lane)}H${x2 - gutter}${cross(x2 - gutter, lane, y2)}`;
  return `M${x1} ${y1}${way}H${x2 - 2}m-4 -4l4 4l-4 4`;
}

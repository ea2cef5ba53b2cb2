// The ticket board: one column a status. Cards move by dragging, or from their side panel.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Project, Session, Ticket, TicketStatus } from "../shapes" */
import { act } from "../core/actions.js";
import { h } from "../core/dom.js";
import { capitalised, count, joined } from "../core/format.js";
import { watch } from "../core/resources.js";
import { linkWith, route } from "../core/route.js";
import { failure } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { empty, heading, loaded, notice, prose } from "../ui/parts.js";
import { failureNotice } from "./held.js";
import { healthBadge, latestFirst, spawnButtons } from "./spawn.js";
import { STATUSES, askForTicket, fileName, foremost, move, ticketDrawer } from "./ticket.js";

const ARCHITECT = "/architect/spawn";
const DROP = "drop";
const DRAGGED = "application/x-planwave-ticket";

/**
 * The card that last had the focus. In another column it is another element, which must take the focus over.
 * @type {{ element: Element, path: string } | undefined}
 */
let focused;

/** @param {Project} project */
export function ticketsPage(project) {
  const sessions = latestFirst(watch("/sessions").data?.sessions ?? []);
  const architect = sessions.find(({ kind }) => kind === "architect");
  return h(
    "div.page",
    {},
    heading(
      "Tickets",
      "Work outside any plan. You or the architect write a ticket, and one agent takes it on.",
      spawnButtons(ARCHITECT, "architect", architect),
      h("button.primary", { on: { click: () => askForTicket(project) } }, icon("plus"), "New ticket"),
    ),
    failure(ARCHITECT),
    failureNotice("The architect", architect),
    failure(DROP),
    loaded(watch("/tickets"), (/** @type {{ tickets: Ticket[], warnings?: string[] }} */ { tickets, warnings }) => [
      (warnings ?? []).map((warning) => notice("waiting", h("p", {}, prose(capitalised(warning))))),
      board(project, tickets, sessions),
    ]),
  );
}

/** @type {(project: Project, tickets: Ticket[], sessions: Session[]) => Child} */
function board(project, tickets, sessions) {
  if (tickets.length === 0) return empty("No tickets", "Write the first one here, or with `planwave ticket create`.");
  /** @param {Ticket} ticket */
  const sessionsOf = ({ id }) => sessions.filter(({ workitem_id }) => workitem_id === id);
  const shown = follow(tickets, route().params.get("ticket"));
  const heir = follow(tickets, focused?.path);
  const columns = STATUSES.map(([status, label]) => {
    const own = tickets.filter((ticket) => ticket.status === status);
    return h(
      "section.column",
      { "aria-label": label, on: dropTarget(tickets, status) },
      h("h2.group", {}, label, h("span", {}, String(own.length))),
      own.map((ticket) => card(ticket, foremost(sessionsOf(ticket)), ticket === heir)),
    );
  });
  return [h("div.board", {}, columns), shown && ticketDrawer(project, shown, sessionsOf(shown))];
}

/**
 * The ticket that is or was at `path`. A move keeps the file's name, and makes it the latest of that name.
 * @type {(tickets: Ticket[], path: string | null | undefined) => Ticket | undefined}
 */
function follow(tickets, path) {
  const namesakes = tickets.filter((ticket) => path && fileName(ticket.path) === fileName(path));
  namesakes.sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated));
  return namesakes.find((ticket) => ticket.path === path) ?? namesakes[0];
}

/** @param {HTMLElement} element */
function inheritFocus(element) {
  if (!focused?.element.isConnected && document.activeElement === document.body) element.focus({ preventScroll: true });
}

/** @type {(tickets: Ticket[], status: TicketStatus) => Record<string, (event: DragEvent) => unknown>} */
const dropTarget = (tickets, status) => ({
  dragover: (event) => event.dataTransfer?.types.includes(DRAGGED) && event.preventDefault(),
  drop(event) {
    event.preventDefault();
    const ticket = follow(tickets, event.dataTransfer?.getData(DRAGGED));
    if (ticket && ticket.status !== status) act(DROP, () => move(ticket, status));
  },
});

/** @type {(ticket: Ticket, session: Session | undefined, isHeir: boolean) => View} */
const card = ({ path, title, type, assignee, comments }, session, isHeir) =>
  h(
    "a.ticket.card",
    {
      key: path,
      href: linkWith({ ticket: path }),
      drawn: isHeir ? inheritFocus : undefined,
      on: {
        dragstart: (event) => event.dataTransfer.setData(DRAGGED, path),
        focus: (event) => (focused = { element: event.target, path }),
      },
    },
    h("h3", {}, title),
    h(
      "div.actions",
      {},
      session && (session.state !== "ended" || session.failure_reason) && healthBadge(session),
      type && h("span.badge", {}, type),
      h("span.muted", {}, joined(assignee, comments.length > 0 && count(comments.length, "comment"))),
    ),
  );

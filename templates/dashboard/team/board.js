// The ticket board: one column a status. Cards move by dragging, or from their side panel.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Project, Session, Ticket, TicketStatus } from "../shapes" */
import { act } from "../core/actions.js";
import { h } from "../core/dom.js";
import { count, joined } from "../core/format.js";
import { watch } from "../core/resources.js";
import { linkWith, route } from "../core/route.js";
import { failure } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { empty, heading, loaded } from "../ui/parts.js";
import { healthBadge, latestFirst, spawnButtons } from "./spawn.js";
import { STATUSES, askForTicket, move, ticketDrawer } from "./ticket.js";

const ARCHITECT = "/architect/spawn";
const DROP = "drop";
const DRAGGED = "application/x-planwave-ticket";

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
    failure(DROP),
    loaded(watch("/tickets"), ({ tickets }) => board(tickets, sessions)),
  );
}

/** @type {(tickets: Ticket[], sessions: Session[]) => Child} */
function board(tickets, sessions) {
  if (tickets.length === 0) return empty("No tickets", "Write the first one here, or with `planwave ticket create`.");
  /** @param {Ticket} ticket */
  const sessionOf = ({ id }) => sessions.find(({ kind, workitem_id }) => kind === "ticket" && workitem_id === id);
  const shown = tickets.find(({ id }) => id === route().params.get("ticket"));
  const columns = STATUSES.map(([status, label]) => {
    const own = tickets.filter((ticket) => ticket.status === status);
    return h(
      "section.column",
      { "aria-label": label, on: dropTarget(tickets, status) },
      h("h2.group", {}, label, h("span", {}, String(own.length))),
      own.map((ticket) => card(ticket, sessionOf(ticket))),
    );
  });
  return [h("div.board", {}, columns), shown && ticketDrawer(shown, sessionOf(shown))];
}

/** @type {(tickets: Ticket[], status: TicketStatus) => Record<string, (event: DragEvent) => unknown>} */
const dropTarget = (tickets, status) => ({
  dragover: (event) => event.dataTransfer?.types.includes(DRAGGED) && event.preventDefault(),
  drop(event) {
    event.preventDefault();
    const ticket = tickets.find(({ id }) => id === event.dataTransfer?.getData(DRAGGED));
    if (ticket && ticket.status !== status) act(DROP, () => move(ticket, status));
  },
});

/** @type {(ticket: Ticket, session: Session | undefined) => View} */
const card = ({ id, title, type, assignee, comments }, session) =>
  h(
    "a.ticket.card",
    { key: id, href: linkWith({ ticket: id }), on: { dragstart: (event) => event.dataTransfer.setData(DRAGGED, id) } },
    h("h3", {}, title),
    h(
      "div.actions",
      {},
      session && session.state !== "ended" && healthBadge(session),
      type && h("span.badge", {}, type),
      h("span.muted", {}, joined(assignee, comments.length > 0 && count(comments.length, "comment"))),
    ),
  );

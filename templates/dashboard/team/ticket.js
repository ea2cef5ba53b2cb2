// One ticket: writing it, reading it, moving it and giving it an agent.

/** @import { View } from "../core/dom.js" */
/** @import { Project, Session, Ticket, TicketStatus } from "../shapes" */
import { act } from "../core/actions.js";
import { call, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { joined, moment } from "../core/format.js";
import { link } from "../core/route.js";
import { ask, drawer } from "../ui/dialog.js";
import { failure, field, select } from "../ui/forms.js";
import { facts, prose } from "../ui/parts.js";
import { healthBadge, spawnButtons } from "./spawn.js";

/** @type {[TicketStatus, string][]} */
export const STATUSES = [
  ["backlog", "Backlog"],
  ["progress", "In progress"],
  ["review", "Review"],
  ["done", "Done"],
];

const MOVE = "move";

/** @type {(ticket: Ticket, to: TicketStatus) => Promise<unknown>} */
export const move = ({ status, id }, to) => call("POST", path`/tickets/${status}/${id}/move`, { to });

/** @param {Project} project */
export function askForTicket(project) {
  /** @type {[string, string][]} */
  const members = project.members.map(({ name }) => [name, name]);
  ask({
    title: "New ticket",
    content: [
      field("Title", h("input", { name: "title", required: true, autofocus: true })),
      field("Description", h("textarea", { name: "body", rows: 6, placeholder: "All that an agent needs to know" })),
      h(
        "div.fields",
        {},
        field("Type", h("input", { name: "type", placeholder: "bug, feature, …" })),
        field("Assignee", select({ name: "assignee" }, [["", "Nobody"], ...members])),
      ),
    ],
    confirm: "Create ticket",
    submit: (values) => call("POST", "/tickets", { ...values, assignee: values.assignee || null }),
  });
}

/** @type {(ticket: Ticket, session: Session | undefined) => View} */
export function ticketDrawer(ticket, session) {
  const spawn = path`/tickets/${ticket.status}/${ticket.id}/spawn`;
  const statuses = STATUSES.map(([status, label]) => {
    const click = () => status === ticket.status || act(MOVE, () => move(ticket, status));
    return h("button", { "aria-pressed": String(status === ticket.status), on: { click } }, label);
  });
  const comments = ticket.comments.map(({ author, created, text }) =>
    h("li", {}, h("p.muted", {}, joined(author, created && moment(created))), h("p.lines", {}, prose(text))),
  );
  return drawer(
    { title: ticket.title, context: ticket.path, params: ["ticket"] },
    h(
      "div.actions",
      {},
      h("div.segments", { role: "group", "aria-label": "Status" }, statuses),
      spawnButtons(spawn, "agent", session),
    ),
    failure(MOVE),
    failure(spawn),
    facts({
      Type: ticket.type,
      Assignee: ticket.assignee,
      Updated: moment(ticket.updated),
      Agent: session && h("a", { href: link("sessions", { session: session.runtime_handle }) }, healthBadge(session)),
    }),
    ticket.body.trim() ? h("p.lines", {}, prose(ticket.body.trim())) : h("p.muted", {}, "No description."),
    comments.length > 0 && [h("h3", {}, "Comments"), h("ol.records", {}, comments)],
  );
}

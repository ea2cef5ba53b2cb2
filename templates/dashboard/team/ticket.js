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
import { facts, prose, titledList } from "../ui/parts.js";
import { healthBadge, spawnButtons, stopButton } from "./spawn.js";

/** @type {[TicketStatus, string][]} */
export const STATUSES = [
  ["backlog", "Backlog"],
  ["progress", "In progress"],
  ["review", "Review"],
  ["done", "Done"],
];

const MOVE = "move";

/** A copied file has its original's id, so tickets are told apart by their files. @param {string} file */
export const fileName = (file) => file.slice(file.lastIndexOf("/") + 1);

/** @param {Ticket} ticket */
const address = (ticket) => path`/tickets/${ticket.status}/${fileName(ticket.path)}`;

/** @type {(ticket: Ticket, to: TicketStatus) => Promise<unknown>} */
export const move = (ticket, to) => call("POST", `${address(ticket)}/move`, { to });

/** Of a ticket's sessions, latest first, the one to show. @param {Session[]} sessions */
export const foremost = (sessions) => sessions.find(({ state }) => state !== "ended") ?? sessions[0];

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

/** @type {(ticket: Ticket, sessions: Session[]) => View} */
export function ticketDrawer(ticket, sessions) {
  const spawn = `${address(ticket)}/spawn`;
  const session = foremost(sessions);
  const own = sessions.find(({ kind }) => kind === "ticket");
  const isMemberAtWork = session?.kind === "member" && session.state === "active";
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
      isMemberAtWork ? stopButton(session, `Stop ${session.team_member_slug}`) : spawnButtons(spawn, "agent", own),
    ),
    failure(MOVE),
    failure(spawn),
    titledList("Warnings", session?.state === "active" ? session.warnings : []),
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

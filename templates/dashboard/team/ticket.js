// One ticket: writing, reading, changing and moving it, and giving it an agent.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Project, Session, Ticket, TicketStatus } from "../shapes" */
import { act } from "../core/actions.js";
import { call, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { forgetDraft } from "../core/drafts.js";
import { joined, moment } from "../core/format.js";
import { go, link } from "../core/route.js";
import { ask, drawer } from "../ui/dialog.js";
import { busy, failure, field, form, select } from "../ui/forms.js";
import { markdown } from "../ui/markdown.js";
import { facts, prose, titledList } from "../ui/parts.js";
import { failureNotice, holdsWork, sessionCard } from "./held.js";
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

/** @type {(project: Project, ticket?: Ticket) => Child} */
function ticketFields(project, ticket) {
  // An assignee may be a person who is no member.
  const names = new Set([...project.members.map(({ name }) => name), ...(ticket?.assignee ? [ticket.assignee] : [])]);
  /** @type {[string, string][]} */
  const assignees = [...names].map((name) => [name, name]);
  const body = { name: "body", rows: 6, placeholder: "All that an agent needs to know, in Markdown" };
  return [
    field("Title", h("input", { name: "title", value: ticket?.title, required: true, autofocus: true })),
    field("Description", h("textarea", body, ticket?.body)),
    h(
      "div.fields",
      {},
      field("Type", h("input", { name: "type", value: ticket?.type, placeholder: "bug, feature, …" })),
      field("Assignee", select({ name: "assignee" }, [["", "Nobody"], ...assignees], ticket?.assignee ?? "")),
    ),
  ];
}

/** @param {Project} project */
export const askForTicket = (project) =>
  ask({
    title: "New ticket",
    draft: "new ticket",
    content: ticketFields(project),
    confirm: "Create ticket",
    submit: (values) => call("POST", "/tickets", { ...values, assignee: values.assignee || null }),
  });

/** @type {(project: Project, ticket: Ticket) => void} */
function askToEdit(project, ticket) {
  /** @type {Record<string, string>} */
  const before = { title: ticket.title, body: ticket.body.trim(), type: ticket.type, assignee: ticket.assignee ?? "" };
  /** An agent may change the other fields meanwhile. @param {Record<string, string>} values */
  const changed = (values) => Object.fromEntries(Object.entries(values).filter(([name, is]) => is !== before[name]));
  ask({
    title: "Edit ticket",
    draft: `edit ${JSON.stringify(before)}`,
    content: ticketFields(project, ticket),
    confirm: "Save",
    submit: (values) => call("PUT", address(ticket), changed(values)),
  });
}

/** @param {Ticket} ticket */
const askToDelete = (ticket) =>
  ask({
    title: "Delete this ticket?",
    content: [h("p", {}, ticket.title), h("p.muted", {}, prose(`This removes \`${ticket.path}\`, with its comments.`))],
    confirm: "Delete the ticket",
    isDangerous: true,
    submit: () => call("DELETE", address(ticket)).then(() => go(link("tickets"))),
  });

/** @param {Ticket} ticket */
function commentForm(ticket) {
  const draft = `comment ${fileName(ticket.path)}`;
  /** @type {(comment: Record<string, string>, element: HTMLFormElement) => Promise<void>} */
  const send = async (comment, element) => {
    await call("POST", `${address(ticket)}/comments`, comment);
    forgetDraft(draft);
    element.reset();
  };
  return form(
    { class: "stack", draft },
    (comment, element) => act(draft, () => send(comment, element)),
    field("Add a comment", h("textarea", { name: "text", rows: 2, required: true })),
    h("div.actions", {}, h("button", busy(draft), "Comment")),
    failure(draft),
  );
}

/** @type {(project: Project, ticket: Ticket, sessions: Session[]) => View} */
export function ticketDrawer(project, ticket, sessions) {
  const spawn = `${address(ticket)}/spawn`;
  const session = foremost(sessions);
  const own = sessions.find(({ kind }) => kind === "ticket");
  const isMemberAtWork = session?.kind === "member" && session.state === "active";
  const statuses = STATUSES.map(([status, label]) => {
    const click = () => status === ticket.status || act(MOVE, () => move(ticket, status));
    return h("button", { "aria-pressed": String(status === ticket.status), on: { click } }, label);
  });
  const comments = ticket.comments.map(({ author, created, text }) =>
    h("li", {}, h("p.muted", {}, joined(author, created && moment(created))), markdown(text)),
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
    session && holdsWork(session) ? sessionCard(session) : failureNotice("Its agent", session),
    titledList("Warnings", session?.state === "active" ? session.warnings : []),
    facts({
      Type: ticket.type,
      Assignee: ticket.assignee,
      Updated: moment(ticket.updated),
      Agent: session && h("a", { href: link("sessions", { session: session.runtime_handle }) }, healthBadge(session)),
    }),
    ticket.body.trim() ? markdown(ticket.body) : h("p.muted", {}, "No description."),
    h(
      "div.actions",
      {},
      h("button", { on: { click: () => askToEdit(project, ticket) } }, "Edit"),
      h("button", { on: { click: () => askToDelete(ticket) } }, "Delete"),
    ),
    comments.length > 0 && [h("h3", {}, "Comments"), h("ol.records", {}, comments)],
    commentForm(ticket),
  );
}

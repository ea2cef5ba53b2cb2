// A session that has left something for a person: work that did not land, or an agent that died.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Session } from "../shapes" */
import { call, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, joined } from "../core/format.js";
import { link } from "../core/route.js";
import { ask } from "../ui/dialog.js";
import { actionButton, failure } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { notice, prose } from "../ui/parts.js";

/** @type {(session: Session, verb: "land" | "retry" | "discard") => Promise<unknown>} */
export const settle = (session, verb) => call("POST", `${path`/sessions/${session.runtime_handle}`}/${verb}`);

/** @param {Session} session */
export const holdsWork = ({ work, retried_as }) => !retried_as && Boolean(work?.kept_on || work?.held);

/** Its agent died or failed, and nobody has taken over. @param {Session} session */
export const canRetry = ({ kind, state, runtime_state, work, retried_as }) =>
  ["member", "ticket"].includes(kind) &&
  state !== "active" &&
  !retried_as &&
  (runtime_state === "failed" || !!work?.kept_on);

/** @type {(session: Session) => Child} */
export function heldActions(session) {
  const key = `held ${session.runtime_handle}`;
  const { work } = session;
  return [
    h(
      "div.actions",
      {},
      holdsWork(session) && actionButton("button.primary", key, () => settle(session, "land"), "Land it"),
      canRetry(session) && actionButton("button", key, () => settle(session, "retry"), icon("retry"), "Retry"),
      work?.kept_on && h("button", { on: { click: () => askToDiscard(session) } }, "Discard"),
    ),
    failure(key),
  ];
}

/** @param {Session} session */
const askToDiscard = (session) =>
  ask({
    title: "Discard this work?",
    content: h("p.muted", {}, prose(`This deletes the branch \`${session.work?.kept_on}\`. What has landed stays.`)),
    confirm: "Discard the work",
    isDangerous: true,
    submit: () => settle(session, "discard"),
  });

/** @type {(session: Session) => View} */
export function sessionCard(session) {
  const { runtime_handle, team_member_slug, title, failure_reason, work } = session;
  const href = link("sessions", { session: runtime_handle, pane: holdsWork(session) ? "diff" : null });
  const what = holdsWork(session) ? `The work of ${team_member_slug} is held` : `${team_member_slug} has died`;
  return h(
    "div",
    { key: runtime_handle },
    notice(
      "waiting",
      h("h3", {}, joined(capitalised(what), " "), h("a.subject", { href }, title)),
      h("p.lines", {}, prose(capitalised(failure_reason ?? work?.held ?? work?.notes.join("\n") ?? ""))),
      heldActions(session),
    ),
  );
}

/** Why a subject's latest session failed, if it did. @type {(who: string, session: Session | undefined) => Child} */
export const failureNotice = (who, session) =>
  session?.failure_reason &&
  !session.retried_as &&
  notice(
    "failed",
    h("p.lines", {}, h("strong", {}, `${who} has failed: `), prose(session.failure_reason)),
    h(
      "div.actions",
      {},
      h("a.button", { href: link("sessions", { session: session.runtime_handle }) }, "See the session"),
    ),
  );

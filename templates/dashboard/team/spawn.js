// The buttons that start, resume or stop the session of a ticket or of the architect.

/** @import { Child } from "../core/dom.js" */
/** @import { Session } from "../shapes" */
import { call, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { ask } from "../ui/dialog.js";
import { actionButton } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { badge } from "../ui/status.js";
import { canRetry, settle } from "./held.js";

/**
 * Offers the modes that suit the subject's latest session. A failure is kept under `target`.
 * @type {(target: string, who: string, latest: Session | undefined) => Child}
 */
export function spawnButtons(target, who, latest) {
  /** @type {(mode: string, label: string) => Child} */
  const button = (mode, label) =>
    actionButton("button", target, () => call("POST", `${target}?mode=${mode}`), icon("play"), label);
  if (latest?.state === "active") return stopButton(latest, `Stop ${who}`);
  if (latest?.state === "orphaned") return [button("resume", `Resume ${who}`), button("fresh", "Start afresh")];
  if (latest && canRetry(latest)) {
    const resume = actionButton("button", target, () => settle(latest, "retry"), icon("play"), `Resume ${who}`);
    return [resume, button("fresh", "Start afresh")];
  }
  return button("normal", `Start ${who}`);
}

/** @type {(session: Session, label: string) => Child} */
export function stopButton(session, label) {
  const outcome = session.kind === "task" ? "Its run decides what becomes of the task." : "Unfinished work is kept.";
  const click = () =>
    ask({
      title: `Stop ${session.team_member_slug}?`,
      content: [h("p", {}, session.title), h("p.muted", {}, outcome)],
      confirm: "Stop the agent",
      isDangerous: true,
      submit: () => call("DELETE", path`/sessions/${session.runtime_handle}`),
    });
  return h("button", { on: { click } }, icon("stop"), label);
}

/** @param {Session} session */
export function healthBadge({ state, runtime_state, health }) {
  if (state === "active") return badge(health.status);
  return badge(state === "ended" && runtime_state === "failed" ? "failed" : state);
}

/** @param {Session[]} sessions */
export const latestFirst = (sessions) =>
  sessions.toSorted((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));

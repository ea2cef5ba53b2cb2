// The parts of the API's JSON that the dashboard reads. `GET /openapi.json` has them in full.

export type State = "pending" | "running" | "waiting" | "done" | "failed" | "blocked" | "skipped";

export interface Project {
  name: string;
  phases: Phase[];
  lists: TaskList[];
  members: { name: string; description: string }[];
}

export interface Phase {
  phase: string;
  name: string;
  path: string;
  plans: number;
  done: number;
}

export interface TaskList {
  name: string;
  path: string;
  format: string;
  tasks: number;
  done: number;
}

export interface RunRequest {
  command?: "run";
  phase?: string;
  goal?: string;
  through?: string;
  schedule?: string;
  harness?: string;
  model?: string;
  jobs?: number;
  budget?: number;
  checkpoints?: string;
  pr?: boolean;
  gaps_only?: boolean;
}

export interface Spending {
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
}

export interface Run extends Spending {
  run: string;
  state: "running" | "done" | "failed" | "paused" | "cancelled" | "interrupted";
  branch: string;
  started: string;
  finished: string | null;
  budget_usd: number | null;
  remarks: string[];
  attention: Attention[];
  purposes: PurposeSpending[];
  phases: RunPhase[];
  plans: Plan[];
  pull_request: PullRequest | null;
  repairs: Plan[];
}

export interface PullRequest {
  number: number;
  url: string;
  branch: string;
  draft: boolean;
  checks: "pending" | "passed" | "failed" | "none" | "timed_out";
  failed_checks: string[];
}

export interface PhaseLooks {
  phase: string;
  status: string | null;
  looks: Look[];
  warning: string | null;
}

export interface Look {
  number: number;
  plan: string | null;
  task: number | null;
  text: string;
  expected: string;
  state: "pending" | "approved" | "rejected";
}

export interface Attention {
  kind: string;
  section: "waiting" | "unproved" | "warning";
  phase: string | null;
  plan: string | null;
  task: number | null;
  text: string;
  next: string | null;
}

export interface PurposeSpending extends Spending {
  purpose: string;
  calls: number;
  seconds: number;
  cached_input_tokens: number;
}

export interface Morning {
  runs: Run[];
  earlier: Run[];
  sessions: Session[];
}

export interface RunPhase {
  phase: string;
  path: string;
  state: "open" | "passed" | "gaps-found";
  gaps: string[];
  unconfirmed: string[];
  verification: string | null;
  verified: { passed: number; total: number } | null;
  question: Question | null;
  sessions: Attempt[];
}

export interface Plan extends Spending {
  id: string;
  state: State;
  title: string;
  path: string;
  format: string;
  phase: string;
  wave: number;
  depends_on: string[];
  reason: string | null;
  out_of_attempts: boolean;
  blocked_by: string | null;
  question: Question | null;
  folder: string | null;
  worker: string | null;
  commit: string | null;
  commits: string | null;
  started: string | null;
  finished: string | null;
  warnings: string[];
  checks: Check[];
  findings: Finding[];
  tasks: Task[];
  sessions: Attempt[];
}

export interface Finding {
  task: number | null;
  file: string | null;
  line: number | null;
  problem: string;
  proof: string | null;
  objection: string | null;
  detail: string;
  status: "open" | "disputed" | "broken" | "bar-moved" | "waived" | "noted" | "accepted" | "fixed" | "disproved";
}

export interface Question {
  task: number;
  kind: "human-verify" | "decision" | "human-action" | "agent" | "gate" | "finding" | "review";
  text: string;
  options: { id: string; name: string }[];
}

export interface Task extends Spending {
  number: number;
  state: State;
  type: string;
  name: string;
  agent: string;
  harness: string;
  model: string | null;
  attempts: number;
  commit: string | null;
  evidence: Evidence[];
  proof: "proved" | "reviewed" | "unproved" | null;
  flags: string[];
  checks: Check[];
  notes: string[];
  deviations: string[];
}

export type Evidence = "gates" | "tests" | "review";

export interface Check {
  command: string;
  result: "passed" | "failed" | "could-not-run" | "not-checked";
  detail?: string;
  waived?: string;
}

/** One launch of an agent by a run. */
export interface Attempt {
  runtime_handle: string;
  task: number | null;
  purpose: string;
  agent: string;
  harness: string;
  model: string | null;
  worker: string | null;
  started: string;
  ended: string | null;
  action: string | null;
  verdict: "accepted" | "rejected" | "asked" | "interrupted" | null;
  rejection: string | null;
  cost_usd: number | null;
}

export interface Entry {
  id: number;
  at: string;
  tone: "detail" | "plain" | "good" | "attention" | "bad";
  message: string;
}

/** A part of a log, from the byte `start` up to `end`. */
export interface LogPage {
  log: string;
  start: number;
  end: number;
  size: number;
}

/** An element if it has a `tag`, and otherwise text. */
export interface MarkdownNode {
  tag?: string;
  text?: string;
  href?: string;
  start?: number;
  children?: MarkdownNode[];
}

export interface DryRun {
  plans: DryPlan[];
  diagnostics: Diagnostic[];
  waves: string[][];
  phases: { number: string; path: string }[];
  stops_at_phase: string | null;
  schedule: string;
  jobs: number;
  forecast: { critical_path: string[] };
  project_checks: string[];
  planning: { phase: string; goal: string | null; gaps: string[]; harness: string | null; model: string | null }[];
}

export interface DryPlan {
  id: string;
  path: string;
  title: string;
  wave: number;
  depends_on: string[];
  state: State;
  blocked_by: string | null;
  takes_turns: { with: string; file: string } | null;
  tasks: DryTask[];
}

export interface DryTask {
  number: number;
  type: string;
  name: string;
  agent: string;
  checks: { command: string; gate: boolean; why_not?: string }[];
  why: string | null;
  harness: string | null;
  model: string | null;
  command: string | null;
  prompt: string | null;
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  path: string;
  line: number;
  message: string;
  help?: string;
}

export type SessionState = "normal" | "active" | "orphaned" | "ended";

export interface Session {
  runtime_handle: string;
  kind: "architect" | "ticket" | "member" | "task";
  runtime_state: "queued" | "starting" | "running" | "stopped" | "failed";
  state: SessionState;
  team_member_slug: string;
  title: string;
  workitem_id: string | null;
  harness: string;
  model: string | null;
  backend: string;
  tmux_window: string | null;
  created_at: string;
  stopped_at: string | null;
  stop_reason: string | null;
  failure_reason: string | null;
  result: string | null;
  report_notes: string | null;
  retried_as: string | null;
  usage: Spending;
  work: { landed: string[]; not_landed: string[]; kept_on: string | null; held: string | null; notes: string[] } | null;
  warnings: string[];
  health: { status: "alive" | "dead" | "hung" | "waiting"; detail: string };
}

export type TicketStatus = "backlog" | "progress" | "review" | "done";

export interface Ticket {
  id: string;
  title: string;
  type: string;
  status: TicketStatus;
  assignee: string | null;
  body: string;
  comments: { author: string; created: string | null; text: string }[];
  updated: string;
  path: string;
}

// The frame around every view: the project's name, navigation and the state of the connection.

/** @import { Child } from "./core/dom.js" */
/** @import { Project } from "./shapes" */
import { latestNews, unplacedFailure } from "./core/actions.js";
import { isReachable } from "./core/api.js";
import { h } from "./core/dom.js";
import { watch } from "./core/resources.js";
import { link, route } from "./core/route.js";
import { morningPage } from "./morning/page.js";
import { dryRunPage } from "./phases/dry-run.js";
import { phasesPage } from "./phases/list.js";
import { runPage } from "./run/page.js";
import { ticketsPage } from "./team/board.js";
import { sessionsPage } from "./team/sessions.js";
import { currentDialog } from "./ui/dialog.js";
import { icon } from "./ui/icons.js";
import { empty, errorNotice, hiddenError, loaded, notice, prose } from "./ui/parts.js";
import { themeButton } from "./ui/theme.js";

/** @type {{ label: string, pages: Record<string, (project: Project) => Child> }[]} */
const SECTIONS = [
  { label: "Morning", pages: { "": morningPage } },
  { label: "Run", pages: { run: runPage } },
  { label: "Phases", pages: { phases: phasesPage, "dry-run": dryRunPage } },
  { label: "Sessions", pages: { sessions: sessionsPage } },
  { label: "Tickets", pages: { tickets: ticketsPage } },
];

export function shell() {
  const { view } = route();
  const project = watch("/project", 5000);
  const section = SECTIONS.find(({ pages }) => Object.hasOwn(pages, view));
  const page = section?.pages[view] ?? notFound;
  const title = [section?.label, project.data?.name, "planwave"].filter(Boolean).join(" · ");
  const links = SECTIONS.map((each) =>
    h("a", { href: link(Object.keys(each.pages)[0] ?? ""), "aria-current": each === section && "page" }, each.label),
  );
  const content = loaded(project, page);
  const dialog = currentDialog();
  const error = hiddenError();
  const trouble = isReachable() ? error && `This page is out of date: ${error.message}` : OFFLINE;
  return [
    h("button.skip", { on: { click: () => document.querySelector("main")?.focus() } }, "Skip to content"),
    h(
      "header.top",
      { drawn: () => (document.title = title) },
      h("a.brand", { href: link("") }, h("img", { src: "assets/logo.svg", alt: "" }), "planwave"),
      h("span.project", {}, project.data?.name),
      h("nav", { "aria-label": "Main" }, links),
      themeButton(),
    ),
    trouble && h("p.offline", { role: "alert" }, icon("warning"), h("span", {}, prose(trouble))),
    h("main", { key: view, tabindex: -1 }, content),
    toast(),
    dialog,
  ];
}

/** What came of a request, if the page has no better place for it. Its button clears it as any other would. */
function toast() {
  const [failure, news] = [unplacedFailure(), latestNews()];
  const said = errorNotice(failure) ?? (news && notice("waiting", h("p", { role: "alert" }, prose(news))));
  return said && h("div.toast", {}, said, h("button.quiet", { "aria-label": "Dismiss" }, icon("close")));
}

const OFFLINE = "The server is gone. Runs go on without it, and this page catches up once `planwave serve` is back.";

const notFound = () => empty("There is no such page", "", h("a.button", { href: link("") }, "Go to the morning view"));

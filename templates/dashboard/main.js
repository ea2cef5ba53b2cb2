// Starts the dashboard and keeps it drawn.

import { dismiss, forgetFailures } from "./core/actions.js";
import { render } from "./core/dom.js";
import { settleEvents } from "./core/events.js";
import { drawWith, redraw } from "./core/redraw.js";
import { poll, settle } from "./core/resources.js";
import { adoptToken, token } from "./core/token.js";
import { shell } from "./shell.js";
import { signInPage } from "./sign-in.js";
import { closeDialog } from "./ui/dialog.js";
import { applyTheme } from "./ui/theme.js";

const POLL_MS = 200;
const CLOCK_MS = 1000;

const app = /** @type {Element} */ (document.getElementById("app"));

applyTheme();
adoptToken();
drawWith(() => {
  render(app, token() ? shell() : signInPage());
  settle();
  settleEvents();
});

addEventListener("hashchange", () => {
  adoptToken();
  forgetFailures();
  closeDialog();
});
// A notice has been read by the time the user types, or presses a button or a link.
addEventListener("input", dismiss, { capture: true });
addEventListener("click", ({ target }) => target instanceof Element && target.closest("a, button") && dismiss());
addEventListener("resize", redraw);
setInterval(() => document.hidden || poll(), POLL_MS);
setInterval(() => document.hidden || redraw(), CLOCK_MS);

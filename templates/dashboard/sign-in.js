// The form that asks for the token when the address held none, or a wrong one.

import { h } from "./core/dom.js";
import { signIn, wasRefused } from "./core/token.js";
import { field, form } from "./ui/forms.js";
import { notice, prose } from "./ui/parts.js";

const WHERE = "Open the address that `planwave serve` printed, or paste that address or its token here.";
const REFUSED =
  "That token was not accepted. Unless `PLANWAVE_TOKEN` is set, each start of the server makes a new one.";

export function signInPage() {
  /** @param {HTMLInputElement} input */
  const mounted = (input) => input.focus();
  return h(
    "main.sign-in",
    { key: "sign-in" },
    form(
      { class: "card stack" },
      (values) => signIn(values.token ?? ""),
      h("img", { src: "assets/logo.svg", alt: "" }),
      h("h1", {}, "Connect to planwave"),
      h("p.muted", {}, prose(WHERE)),
      wasRefused() && notice("failed", h("p", { role: "alert" }, prose(REFUSED))),
      field("Token", h("input", { name: "token", type: "password", autocomplete: "off", required: true, mounted })),
      h("button.primary", {}, "Connect"),
    ),
  );
}

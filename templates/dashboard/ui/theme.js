// Light or dark: the system's choice, unless the user has picked the other.

import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { icon } from "./icons.js";

const KEY = "planwave-theme";

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

export function themeButton() {
  const other = (localStorage.getItem(KEY) ?? systemTheme()) === "dark" ? "light" : "dark";
  const click = () => {
    if (other === systemTheme()) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, other);
    applyTheme();
    redraw();
  };
  const label = `Switch to the ${other} theme`;
  return h("button.quiet", { "aria-label": label, title: label, on: { click } }, icon("theme"));
}

// The API token. It arrives in the address's fragment, which browsers never send, and lasts as long as the tab.

import { redraw } from "./redraw.js";

const KEY = "planwave-token";
let refused = false;

export const token = () => sessionStorage.getItem(KEY);
export const wasRefused = () => refused;

/** Takes a token out of the address bar, so that it is not bookmarked, shared or seen on a screen. */
export function adoptToken() {
  if (!location.hash.startsWith("#token=")) return;
  signIn(location.hash);
  history.replaceState(null, "", location.pathname);
}

/** @param {string} text A token, or an address that ends in one. */
export function signIn(text) {
  const given = new URLSearchParams(text.match(/#(token=.*)/)?.[1]).get("token") ?? text;
  // Anything else cannot travel in a header.
  refused = !/^[ -~]+$/.test(given);
  if (!refused) sessionStorage.setItem(KEY, given);
  redraw();
}

/** @param {string | null} sent The token that the server did not accept. */
export function refuse(sent) {
  if (sent !== token()) return;
  sessionStorage.removeItem(KEY);
  refused = true;
  redraw();
}

// Requests to the server that served the page.

import { redraw } from "./redraw.js";
import { refuse, token } from "./token.js";

let reachable = true;

export const isReachable = () => reachable;

export class ApiError extends Error {
  /** @param {{ error: string, code?: string, help?: string }} body */
  constructor({ error, code, help }) {
    super(error);
    this.code = code;
    this.help = help;
  }
}

/**
 * A template tag for API paths, in which no value can add a segment or a query.
 * @type {(parts: TemplateStringsArray, ...values: (string | number)[]) => string}
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** @type {(target: string, init: RequestInit) => Promise<Response>} */
export async function send(target, init) {
  const sent = token();
  const headers = { ...init.headers, authorization: `Bearer ${sent}` };
  const response = await fetch(`.${target}`, { ...init, headers, cache: "no-store" }).catch(() => null);
  init.signal?.throwIfAborted();
  if (reachable !== (response !== null)) redraw();
  reachable = response !== null;
  if (!response) throw new ApiError({ error: "the server cannot be reached", help: "is `planwave serve` running?" });
  if (response.ok) return response;
  if (response.status === 401) refuse(sent);
  throw new ApiError(await response.json().catch(() => ({ error: `the server answered ${response.status}` })));
}

/** @type {(method: string, target: string, body?: object) => Promise<any>} */
export async function call(method, target, body) {
  const content = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await send(target, { method, ...content });
  return response.status === 204 ? null : response.json();
}

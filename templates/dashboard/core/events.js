// Follows one run's event stream. `EventSource` cannot send the token, so this reads the stream with `fetch`.

/** @import { Entry } from "../shapes" */
import { path, send } from "./api.js";
import { expire } from "./resources.js";

const RECONNECT_MS = 1500;
/** Of the chatter that only matters while it goes on. Other entries are all kept. */
const MOST_DETAILS = 2000;

/** @typedef {{ run: string, entries: Entry[], lastId: number, stop: AbortController }} Feed */

/** @type {Feed | undefined} */
let feed;
let isAsked = false;

/** The run's entries so far, oldest first. @param {string} run */
export function eventsOf(run) {
  isAsked = true;
  if (feed?.run !== run) {
    feed?.stop.abort();
    feed = { run, entries: [], lastId: 0, stop: new AbortController() };
    follow(feed);
  }
  return feed.entries;
}

/** Called after each drawing: a stream that nothing shows is closed. */
export function settleEvents() {
  if (!isAsked) {
    feed?.stop.abort();
    feed = undefined;
  }
  isAsked = false;
}

/** The server ends the stream when the run stops, but anybody may continue the run. @param {Feed} feed */
async function follow(feed) {
  while (!feed.stop.signal.aborted) {
    // `send` has already told the page about a lost server or a refused token.
    if (!document.hidden) await read(feed).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** @param {Feed} feed */
async function read(feed) {
  const init = { headers: { "last-event-id": String(feed.lastId) }, signal: feed.stop.signal };
  const response = await send(path`/runs/${feed.run}/events`, init);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    // A browser allows few connections to one server, and tabs in the background must not hold them all.
    if (document.hidden) return reader?.cancel();
    const messages = (unfinished + chunk.value).split("\n\n");
    unfinished = messages.pop() ?? "";
    record(feed, messages.flatMap(entriesIn));
  }
}

/** @type {(message: string) => Entry[]} */
function entriesIn(message) {
  const fields = message.split("\n");
  if (!fields.some((field) => field.startsWith("id:"))) return [];
  return fields.filter((field) => field.startsWith("data:")).map((field) => JSON.parse(field.slice("data:".length)));
}

/** @type {(feed: Feed, entries: Entry[]) => void} */
function record(feed, entries) {
  const last = entries.at(-1);
  if (!last) return;
  const all = feed.entries.concat(entries);
  feed.entries = all.filter((entry, index) => entry.tone !== "detail" || index >= all.length - MOST_DETAILS);
  feed.lastId = last.id;
  expire(path`/runs/${feed.run}`);
}

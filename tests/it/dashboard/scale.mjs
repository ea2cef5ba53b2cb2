// A thousand tasks, one of which has printed 50 MB.

import assert from "node:assert/strict";
import { address, finish, link, page, panel, region, see } from "./browser.mjs";

/** Of the page's own processor time, which a busy machine does not inflate. */
const MOST_MS_A_STEP = 2000;
const MOST_MS_A_REDRAW = 150;
const REDRAWS = 10;

const inspector = await page.context().newCDPSession(page);
await inspector.send("Performance.enable", { timeDomain: "threadTicks" });
async function busyMs() {
  const { metrics } = await inspector.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
}

async function step(name, act) {
  const before = await busyMs();
  await act();
  const drawn = await busyMs();
  for (let turn = 0; turn < REDRAWS; turn++) await page.evaluate(() => dispatchEvent(new Event("resize")));
  const [took, redraw] = [drawn - before, ((await busyMs()) - drawn) / REDRAWS].map(Math.round);
  console.log(`${name}: ${took} ms, then ${redraw} ms a redraw`);
  assert(took < MOST_MS_A_STEP && redraw < MOST_MS_A_REDRAW, `${name} is slow`);
}

// Playwright's search by role would take longer than the page does.
const click = (selector) => page.locator(selector).first().click();

await page.goto(address.href);
await step("the morning view", () => region("Plans done").getByText("of 100").waitFor());
await step("the graph", async () => {
  await link("Run").click();
  await page.locator("a.task").nth(999).waitFor();
});
await step("the log's end", async () => {
  await click('[data-state="running"] a.task');
  await page.locator(".log", { hasText: "last words" }).waitFor();
});
assert((await panel.locator(".log").textContent()).length < 100_000);
await see(/of 5\d\.\d+ MB/);
await step("the log's start", async () => {
  await click(".pager a:text('Start')");
  await page.locator(".log", { hasText: "first words" }).waitFor();
});
await click(".pager a:text('Later')");
await see(/^40 kB to 88 kB/);
await finish();

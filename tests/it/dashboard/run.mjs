// From the dry run to the finished run, by keyboard.

import assert from "node:assert/strict";
import {
  address,
  button,
  finish,
  fitsOnAPhone,
  hasFocus,
  link,
  page,
  planIs,
  press,
  release,
  runIs,
  see,
  tabTo,
} from "./browser.mjs";

const resumptions = [];
page.on(
  "request",
  (request) => request.url().endsWith("/events") && resumptions.push(request.headers()["last-event-id"]),
);

const response = await page.goto(address.href);
assert.match(response.headers()["content-security-policy"], /default-src 'none'/);
await see("No run yet");
assert(!page.url().includes("token"));
await fitsOnAPhone();

await press(button("Run…"));
await tabTo(page.getByLabel("Plans at once"));
await page.keyboard.type("3");
await fitsOnAPhone();
await press(button("Dry run"));
await planIs("01-03", "pending");
assert.equal(await page.locator(".edges path").count(), 2);
await press(button("Start run"));
await planIs("01-01", "running");

// Markup in a name and in a log stays text.
const task = page.locator("a.task", { hasText: "Escape <script>alert(1)</script> in names" });
await press(task);
await page.getByRole("region", { name: "Log" }).getByText("<script>alert(2)</script><img src=x").waitFor();
assert.equal(await page.locator("#app script, dialog img").count(), 0);
await fitsOnAPhone();

release("first");
await planIs("01-01", "done");
await press(link("Diff"));
await see("+01-01-1");
await press(link("Checks"));
await page.locator(".records li", { hasText: "test -f 01-01-1.txt" }).getByText("Passed").waitFor();
await page.keyboard.press("Escape");
await page.locator("dialog").waitFor({ state: "detached" });
assert(await hasFocus(task));

// Live updates leave typed text, the focus and the scroll position alone.
await page.setViewportSize({ width: 1280, height: 500 });
const answer = page.getByLabel("Or say what should change");
await tabTo(answer);
await page.keyboard.type("looks");
await page.evaluate(() => scrollTo(0, 150));
release("second");
await runIs("Paused");
assert((await page.evaluate(() => scrollY)) >= 150);
await page.keyboard.type(" good");
assert.equal(await answer.inputValue(), "looks good");
await fitsOnAPhone();

// No runner is left, so the answer also continues the run.
await press(button("Send answer"));
await runIs("Done");
await planIs("01-02", "done");

await press(link("Timeline"));
await page.locator(".timeline").waitFor();
assert.equal(await page.locator(".bar").count(), 3);
await fitsOnAPhone();
await press(link("Events"));
await see("run done");
assert.equal(await page.getByText("01-01 landed").count(), 1);
assert(resumptions.some((id) => Number(id) > 0));
await fitsOnAPhone();

await page.reload();
await runIs("Done");
await finish();

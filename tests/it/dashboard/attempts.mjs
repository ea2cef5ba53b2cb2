// A task that failed three times, opened from the morning view.

import assert from "node:assert/strict";
import { address, api, finish, link, looksRight, page, panel, see } from "./browser.mjs";

await page.goto(address.href);
await see("1 thing needs you");
await link("See the attempts").click();

for (const attempt of [1, 2, 3]) {
  const record = panel.locator(".records li").nth(attempt - 1);
  await record.getByText(`work of try ${attempt}`).waitFor();
  await record.getByRole("link", { name: "Its log" }).click();
  await panel.getByText(`log of try ${attempt}`).waitFor();
  assert.equal((await panel.locator(".log").innerText()).match(/log of try/g).length, 1);
  await link("Diff").click();
  await panel.getByText(`+work of try ${attempt}`).waitFor();
  await link("Attempts").click();
}
await looksRight("attempts");

const [{ run }] = (await api("GET", "/runs")).runs;
const task = `/runs/${run}/plans/01-01/tasks/1`;
assert.equal((await api("GET", `${task}/log`)).logs.length, 3);
for (const route of ["log?attempt=0", "log?attempt=4", "diff?attempt=4"]) {
  assert.equal((await api("GET", `${task}/${route}`)).code, "not_found", route);
}
await finish();

// One run waits for an answer while another works, and ends without proof.

import assert from "node:assert/strict";
import { address, button, finish, link, looksRight, page, planIs, region, release, runIs, see } from "./browser.mjs";

const remark = page.getByLabel("Or say what should change");
async function startPhaseTwo(jobs) {
  await link("Phases").click();
  await page.getByRole("listitem", { name: "Phase 02" }).getByRole("button", { name: "Run…" }).click();
  await page.getByLabel("Plans at once").fill(jobs);
  await button("Start run").click();
  await planIs("02-01", "running");
}

await page.goto(address.href);
await remark.fill("make it blue");
await startPhaseTwo("2");
await startPhaseTwo("3");
await page
  .getByRole("alert")
  .getByText(/already running.*--jobs=3/i)
  .waitFor();

// The older run's question is on the newer run's page, with what was typed elsewhere.
await see("Waiting in other runs");
assert.equal(await remark.inputValue(), "make it blue");
await button("Approve").click();
await page.getByRole("dialog").getByText("make it blue").waitFor();
await button("Send the remark").click();
await page.getByRole("alert").getByText("goes on once that has stopped").waitFor();
await looksRight("run");

release("go");
await runIs("Done, 1 unproved");
await page.locator('[data-plan="02-01"]').getByRole("img", { name: "Unproved" }).waitFor();

// The older run has gone on by itself, and asks again.
await link("Morning").click();
await region("Unproved").getByText("02-01 task 1").waitFor();
await region("Needs you").getByRole("button", { name: "Approve" }).waitFor();
assert.equal(await remark.inputValue(), "");
await button("Approve").click();
await region("Phase 01").getByText("01-01", { exact: true }).waitFor();
await finish();

// A night of 25 plans: what needs me, what can I trust, and what did it cost?

import assert from "node:assert/strict";
import { address, button, finish, link, looksRight, page, panel, picture, region, see } from "./browser.mjs";

await page.goto(address.href);
await see("3 things need you");
await region("Plans done").getByText("24 of 25").waitFor();
await region("Tasks proved").getByText("45 of 48").waitFor();
await region("Tasks proved").getByText("2 only reviewed · 1 unproved").waitFor();
await region("Unproved").getByText("01-04 task 2").waitFor();
await region("Phase 01").getByText("Verified 9 of 9").waitFor();
await region("Phase 02").getByText("Waits for your look").waitFor();
await region("Phase 03").getByText("Not verified yet").waitFor();
for (const purpose of ["Task", "Review", "Fix", "Verify"]) {
  await region("Cost by purpose").getByText(purpose, { exact: true }).waitFor();
}
const order = await page
  .locator(".columns > :first-child > section")
  .evaluateAll((all) => all.map((each) => each.ariaLabel));
assert.deepEqual(order, ["Needs you", "Unproved", "Warnings", "Landed"]);
await looksRight("morning");
await picture("readme", { width: 1280, height: 1240 });

// A finding stands right under its line.
await link("Add the order totals").click();
await panel.locator('.line[data-line="2"] + .finding', { hasText: "Sums are floats" }).waitFor();
await looksRight("finding");
await panel.locator("a.task").first().click();
await panel.getByRole("list", { name: "Evidence" }).getByText("A gate fails without this work").waitFor();
await button("Close").click();

await region("Phase 01").getByRole("link", { name: "Read the verification" }).click();
await panel.locator(".markdown").getByText("The sitemap can be used").waitFor();
await looksRight("verification");
await button("Close").click();

await link("Run").click();
await page.locator('[data-plan="01-04"]').getByText("Done, 1 unproved").waitFor();
await looksRight("night");
await link("Morning").click();

const look = (text) => page.locator(".look", { hasText: text });
await look("receipt").getByRole("button", { name: "Approve" }).click();
await look("receipt").waitFor({ state: "detached" });
await look("phone").getByRole("button", { name: "Reject…" }).click();
await page.getByLabel("Your words become a gap").fill("the button is cut off");
await button("Reject it").click();
await region("Needs you").getByText("the button is cut off").waitFor();
await region("Phase 02").getByText("1 gap").waitFor();

await link("Add the data export").click();
await button("Undo…").click();
await button("Undo it").click();
await see("Undid 03-07");
await region("Plans done").getByText("23 of 25").waitFor();
await finish();

// Cancelling, continuing, retrying and overruling a check.

import { address, button, finish, fitsOnAPhone, link, page, planIs, release, runIs, see } from "./browser.mjs";

await page.goto(address.href);
await button("Run…").click();
await button("Start run").click();
await planIs("01-01", "running");

await button("Cancel run").click();
await button("Stop the agents").click();
await runIs("Cancelled");

release("go");
await button("Continue").click();
await runIs("Failed");
await see("01-01 failed");
await fitsOnAPhone();

await button("Retry").click();
await link("See the attempts").click();
await page.locator(".records li", { hasText: "grep -q never" }).nth(1).waitFor();
await button("Close").click();
await runIs("Failed");

await button("Accept as it is").click();
await page.getByLabel("Reason").fill("the check is too strict");
await button("Accept and continue").click();
await runIs("Done");
await finish();

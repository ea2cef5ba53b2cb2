// A missing token, a wrong one, plans with errors, settings that break and a server that goes away.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { address, button, finish, fitsOnAPhone, link, page, see } from "./browser.mjs";

await page.goto(address.origin);
await page.getByLabel("Token").fill("wrong");
await button("Connect").click();
await see("That token was not accepted");
await fitsOnAPhone();
await page.getByLabel("Token").fill(address.href);
await button("Connect").click();

await link("Dry run").click();
await see("Fix 1 error before this can run");
await see("01-01-PLAN.md:4");
assert.equal(await button("Start run").count(), 0);
await fitsOnAPhone();

await link("Sessions").click();
await see("No sessions");
const stale = page.getByRole("alert").filter({ hasText: /out of date.*planwave\.toml/s });
writeFileSync("planwave.toml", 'jobs = "');
await stale.waitFor();
await fitsOnAPhone();
rmSync("planwave.toml");
await stale.waitFor({ state: "detached" });

process.kill(Number(process.env.SERVER_PID));
await see("The server is gone");
await finish(/status of 40[01]|net::ERR_/);

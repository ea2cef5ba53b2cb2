// A ticket's agent is killed half-way, and resumed with its work.

import assert from "node:assert/strict";
import { address, api, button, finish, link, page, panel, region } from "./browser.mjs";

await page.goto(address.href);
await link("Tickets").click();
await page.locator("a.ticket").click();
await button("Start agent").click();
await button("Resume agent").click();
await button("Stop agent").waitFor();
await panel.getByRole("link", { name: "Alive" }).click();
await region("Log").getByText("going on").waitFor();

assert.equal((await api("POST", "/launches", { member: "tester", ticket: "T-1" })).code, "session_active");
await finish();

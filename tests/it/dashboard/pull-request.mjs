// A pull request whose checks fail, and pass after a repair.

import assert from "node:assert/strict";
import { address, button, finish, link, looksRight, page, panel, region, release, runIs } from "./browser.mjs";

const card = region("Pull request");

await page.goto(address.href);
await button("Run…").click();
await page.getByLabel("open a pull request").check();
await button("Start run").click();
await card.getByText("Checks failed").waitFor();
release("go");
await runIs("Done, 1 unproved");

await link("Morning").click();
await card.getByText("Checks passed").waitFor();
assert.match(await card.getByRole("link", { name: "Pull request #1" }).getAttribute("href"), /\/pull\/1$/);
await region("Tasks proved").getByText("1 unproved").waitFor();
await looksRight("pull-request");
await link("Repair ci-1").click();
await panel.getByText("+mended").waitFor();
await finish();

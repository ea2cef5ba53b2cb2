// The roadmap by way of its dry run, then a goal, then a plan file.

import assert from "node:assert/strict";
import { address, button, finish, link, looksRight, page, planIs, region, runIs, see } from "./browser.mjs";

await page.goto(address.href);
await link("Phases").click();
await button("Run a goal…").click();
await page.getByLabel("What should be built?").fill("A shopper pays");
await looksRight("goal");
await page.keyboard.press("Escape");

await button("Run a plan file…").click();
await page.getByLabel("The file or its folder").fill(" ");
await button("Start run").click();
await see("Say what to run");
await page.getByLabel("The file or its folder").fill("notes/todo.md");
await button("Start run").click();
await runIs("Done, 1 unproved");
await looksRight("list");

await link("Phases").click();
await button("Run the roadmap…").click();
await button("Dry run").click();
await see("Phase 01 would get plans");
await button("Start run").click();
await planIs("01-01", "done");
await runIs("Done");

await link("Phases").click();
await button("Run a goal…").click();
assert.equal(await page.getByLabel("What should be built?").inputValue(), "A shopper pays");
await button("Start run").click();
await planIs("02-01", "done");
await runIs("Done");

await link("Morning").click();
await region("Plans done").getByText("3 of 3").waitFor();
await region("Cost by purpose").getByText("Plan", { exact: true }).waitFor();
await looksRight("several");
await finish();

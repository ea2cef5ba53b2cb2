// A ticket from a draft to its deletion, Markdown that tries to be more, and an architect that cannot start.

import assert from "node:assert/strict";
import { address, api, button, finish, link, looksRight, page, panel, see } from "./browser.mjs";

const BODY = `## Steps

1. Press **Save**, as [the guide](https://example.com/guide) says
2. [Run this](javascript:alert(1)) <img src=x onerror=alert(2)> ![a picture](https://example.com/a.png)

<script>alert(3)</script>

${">".repeat(5000)} deep`;

await page.goto(address.href);
await link("Tickets").click();
await button("New ticket").click();
await page.getByLabel("Title").fill(" ");
await page.getByLabel("Description").fill(BODY);
await page.keyboard.press("Escape");
await page.reload();
await button("New ticket").click();
assert.equal(await page.getByLabel("Description").inputValue(), BODY);

// An error stays until the user goes on.
await button("Create ticket").click();
await page.getByRole("alert").waitFor();
await page.getByLabel("Title").fill("Save fails");
await page.getByRole("alert").waitFor({ state: "detached" });
await button("Create ticket").click();

const card = page.locator("a.ticket");
await card.click();
await panel.getByRole("heading", { name: "Steps" }).waitFor();
const links = await panel.locator(".markdown a").evaluateAll((found) => found.map((each) => each.href));
assert.deepEqual(links, ["https://example.com/guide", "https://example.com/a.png"]);
await panel.getByText("<script>alert(3)</script>").waitFor();
assert.equal(await panel.locator("img, script").count(), 0);

await button("Edit").click();
await page.getByLabel("Description").fill("It says *nothing*.");
await page.getByLabel("Type").fill("bug");
await page.getByLabel("Assignee").selectOption("tester");
await button("Save").click();
await panel.locator("em", { hasText: "nothing" }).waitFor();
await page.getByLabel("Add a comment").fill("Seen on a phone too");
await button("Comment").click();
await panel.locator(".records").getByText("Seen on a phone too").waitFor();
assert.equal(await page.getByLabel("Add a comment").inputValue(), "");
await looksRight("ticket");
await button("Close").click();
await card.filter({ hasText: /bug.*tester · 1 comment/ }).waitFor();

await button("Start architect").click();
await see(/The architect has failed.*no such model/s);
await looksRight("board");

await button("New ticket").click();
assert.equal(await page.getByLabel("Title").inputValue(), "");
await button("Close").click();
await card.click();
await button("Delete").click();
await button("Delete the ticket").click();
await see("No tickets");
assert.equal((await api("POST", "/markdown", { text: 1 })).status, 400);
await finish(/status of 400/);

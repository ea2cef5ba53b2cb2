// Copied ticket files, a member on a ticket, and sessions that did not end well.

import { address, button, finish, fitsOnAPhone, link, page, press, see } from "./browser.mjs";

const card = (title) => page.getByRole("link").filter({ hasText: title });
const inPanel = (text) => page.getByRole("dialog").getByText(text).first().waitFor();

await page.goto(address.href);
await link("Tickets").click();
await see("are not on the board");
await press(card("Copy"));
await inPanel("backlog/b.md");
await button("Review").click();
await inPanel("review/b.md");
await page.keyboard.press("Escape");
await card("Copy").and(page.locator(":focus")).waitFor();

await card("Busy").getByText("Alive").click();
await button("Stop tester").waitFor();
await button("Close").click();

await link("Sessions").click();
await link("Asks").click();
await inPanel("Asked a question: Which database?");
await button("Close").click();
await link("Refused").click();
await inPanel("not today");
await inPanel("is outside the write scope");
await fitsOnAPhone();
await finish();

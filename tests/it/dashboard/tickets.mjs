// A ticket from the form to its agent, and that agent's session.

import { address, button, finish, fitsOnAPhone, link, page, see } from "./browser.mjs";

const TITLE = "Mend <b>this</b>";
const column = (name) => page.getByRole("region", { name });

await page.goto(address.href);
await link("Tickets").click();
await see("No tickets");
await button("New ticket").click();
await page.getByLabel("Title").fill(TITLE);
await button("Create ticket").click();

await column("Backlog").getByText(TITLE).dragTo(column("Review"));
await column("Review").getByText(TITLE).click();
await button("Backlog").click();
await page.getByRole("button", { name: "Backlog", pressed: true }).waitFor();
await button("Start agent").click();
await button("Stop agent").waitFor();
await button("Close").click();
await column("In progress").getByText("Alive").waitFor();
await fitsOnAPhone();

await link("Sessions").click();
await page.locator(".session a").click();
await page.getByRole("region", { name: "Log" }).getByText("on it").waitFor();
await fitsOnAPhone();
await button("Close").click();
await button("Stop").click();
await button("Stop the agent").click();
await see("No agent is at work");
await fitsOnAPhone();
await finish();

// A one-task run on any harness, backend or machine. The task's panel must show `SHOWN`, and its log `LOGGED`.

import { address, button, finish, isAccessible, link, page, panel, region, runIs } from "./browser.mjs";

const { SHOWN, LOGGED, STARTED } = process.env;

await page.goto(address.href);
if (STARTED) {
  await link("Run").click();
} else {
  await button("Run…").click();
  await button("Start run").click();
}
await runIs("Done");
await page.locator("a.task").click();
await panel.locator(".facts").getByText(SHOWN).first().waitFor();
await region("Log").getByText(LOGGED).waitFor();
await link("Diff").click();
await panel.getByText("01-01-1.txt", { exact: true }).waitFor();
await isAccessible();
await button("Close").click();
await link("Morning").click();
await region("Cost by purpose").getByText("1 call").first().waitFor();
await finish();

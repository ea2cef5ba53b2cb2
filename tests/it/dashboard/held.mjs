// Work that was held for its scope or a conflict, from the morning view.

import assert from "node:assert/strict";
import { address, button, finish, link, looksRight, page, panel, see } from "./browser.mjs";

const card = (title) => page.locator(".notice", { hasText: title });
const press = (title, name) => card(title).getByRole("button", { name }).click();

await page.goto(address.href);
await card("Collides").getByText("conflicts with").waitFor();
await link("Strays").click();
await panel.getByText("+outside").waitFor();
assert.equal(await panel.getByText("+inside").count(), 0);
await looksRight("held");
await button("Land it").click();
await panel.getByText("you landed what was left out").waitFor();
await button("Close").click();

await link("Morning").click();
await press("Litters", "Discard");
await button("Discard the work").click();
await card("Litters").waitFor({ state: "detached" });

await press("Collides", "Land it");
await see("The work cannot land yet");
await card("Collides").getByRole("button", { name: "Retry" }).first().click();
await card("Collides").waitFor({ state: "detached" });
await finish(/status of 409/);

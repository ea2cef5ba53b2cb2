// Opens the dashboard in Chromium, and fails on a console error, a pop-up or a request to any other origin.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const { PLAYWRIGHT, CHROMIUM, DASHBOARD, OUT } = process.env;
const { chromium } = createRequire(import.meta.url)(PLAYWRIGHT);

const PATIENCE_MS = 120_000;
const MOST_TAB_STOPS = 60;

export const address = new URL(DASHBOARD);
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
export const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(PATIENCE_MS);

const faults = [];
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.stack));
page.on("dialog", (dialog) => dialog.dismiss().then(() => faults.push(`a script ran: ${dialog.message()}`)));
page.on("request", (request) => new URL(request.url()).origin === address.origin || faults.push(request.url()));

export const button = (name) => page.getByRole("button", { name, exact: true });
export const link = (name) => page.getByRole("link", { name, exact: true });
export const see = (text) => page.getByText(text).first().waitFor();
export const planIs = (id, state) => page.locator(`[data-plan="${id}"][data-state="${state}"]`).waitFor();
export const runIs = (state) => page.getByRole("status", { name: "Run" }).getByText(state).waitFor();
export const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

/** Lets an agent that called `await NAME` go on. */
export const release = (name) => writeFileSync(`${OUT}/${name}`, "");

export async function tabTo(locator) {
  for (let stops = 0; !(await hasFocus(locator)); stops++) {
    assert(stops < MOST_TAB_STOPS, `Tab never reaches ${locator}`);
    await page.keyboard.press("Tab");
  }
}

/** Activates a control with the keyboard alone. */
export async function press(locator) {
  await tabTo(locator);
  await page.keyboard.press("Enter");
}

export async function fitsOnAPhone() {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 740 });
  const tooWide = await page
    .locator("html, dialog, dialog > .stack, .graph")
    .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName));
  assert.deepEqual(tooWide, [], `${page.url()} scrolls sideways`);
  await page.setViewportSize(size);
}

/** `expected` matches the console errors that the script has provoked. */
export async function finish(expected) {
  await browser.close();
  assert.deepEqual(
    faults.filter((fault) => !expected?.test(fault)),
    [],
  );
}

// Opens the dashboard in Chromium, and fails on a console error, a pop-up or a request to any other origin.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const { PLAYWRIGHT, CHROMIUM, DASHBOARD, OUT, DASHBOARD_FROM_DISK, DASHBOARD_PICTURES } = process.env;
const require = createRequire(`${PLAYWRIGHT}/`);
const { chromium } = require(PLAYWRIGHT);

const PATIENCE_MS = Number(process.env.DASHBOARD_PATIENCE_MS ?? 120_000);
const MOST_TAB_STOPS = 60;

export const address = new URL(DASHBOARD);
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
export const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(PATIENCE_MS);

if (DASHBOARD_FROM_DISK) {
  const folder = new URL("../../../templates/dashboard/", import.meta.url).pathname;
  await page.route("**/assets/**", (route) =>
    route.fulfill({ path: folder + route.request().url().split("/assets/")[1] }),
  );
}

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

export const panel = page.locator("dialog.drawer");
export const region = (name) => page.getByRole("region", { name, exact: true });

/** Calls the API as another client would. */
export async function api(method, target, body) {
  const headers = { authorization: `Bearer ${address.hash.replace("#token=", "")}` };
  const response = await fetch(address.origin + target, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, ...(await response.json()) };
}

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

/** axe finds nothing serious on the page as it is. */
export async function isAccessible() {
  if (!(await page.evaluate(() => "axe" in window))) {
    await page.evaluate(readFileSync(require.resolve("axe-core/axe.min.js"), "utf8"));
  }
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const found = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}\n${nodes[0].failureSummary}`);
  assert.deepEqual(found, [], page.url());
}

/** With `DASHBOARD_PICTURES`, saves the top of the page at this size. */
export async function picture(name, size) {
  if (!DASHBOARD_PICTURES) return;
  const usual = page.viewportSize();
  await page.setViewportSize(size);
  await page.screenshot({ path: `${DASHBOARD_PICTURES}/${name}.png` });
  await page.setViewportSize(usual);
}

/** Checks the page at a phone's and a desk's width, light and dark. With `DASHBOARD_PICTURES`, saves each there. */
export async function looksRight(name) {
  const size = page.viewportSize();
  for (const [width, height] of [
    [390, 844],
    [1440, 900],
  ]) {
    await page.setViewportSize({ width, height });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      const path = `${DASHBOARD_PICTURES}/${name}-${width}-${colorScheme}.png`;
      if (DASHBOARD_PICTURES) await page.screenshot({ path, fullPage: (await panel.count()) === 0 });
      // Colours do not depend on the width, nor the rest on the colours.
      if ((width === 390) === (colorScheme === "dark")) await isAccessible();
    }
  }
  await page.setViewportSize(size);
  await fitsOnAPhone();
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

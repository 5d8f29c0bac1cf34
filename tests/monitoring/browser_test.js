// The page in Chromium, against the demo and against the made-up farm.

import assert from "node:assert/strict";
import test from "node:test";
import { chromium } from "playwright-core";
import { demo, need, sampleFarm } from "./servers.js";

const browserOptions = {
  executablePath: need("chromium"),
  chromiumSandbox: process.getuid() !== 0, // It does not start as root with its sandbox.
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update",
    "--disable-sync", "--no-first-run"],
};

// Everything that goes wrong on the page is noted: exceptions, breaches of its policy, and requests to others.
async function open(t, browser, url, options = {}) {
  const page = await browser.newPage({ locale: "en-GB", ...options });
  t.after(() => page.close());
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto(url);
  await page.locator(".device").first().waitFor();
  return { page, faults };
}

const headline = (page, name) => page.getByRole("heading", { name }).waitFor();

async function followsTheDemo(t, browser) {
  const server = await demo(t);
  const { page, faults } = await open(t, browser, server.url);
  assert.equal(await page.locator(".device .number").textContent(), "gmp");
  await page.getByRole("row", { name: /PRP Composite [0-9a-f]{16} .*Delivered.*GHz-days/ }).first().waitFor();
  await page.getByRole("slider", { name: "Time at work" }).waitFor();
  assert.deepEqual(faults, []);

  await server.stop();
  await headline(page, "The service is not answering");
  assert.match(await page.title(), /not answering/);
  assert.ok(await page.locator(".stale .device").isVisible());
}

async function recovers(t, browser) {
  const { page } = await open(t, browser, (await sampleFarm(t, 1, "well")).url);
  await headline(page, "All is well");
  await page.context().setOffline(true);
  await headline(page, "The service is not answering");
  await page.context().setOffline(false);
  await headline(page, "All is well");
  assert.equal(await page.locator(".stale").count(), 0);
}

async function showsMarkupAsText(t, browser) {
  const { page, faults } = await open(t, browser, (await sampleFarm(t, 8, "markup")).url);
  await headline(page, "2 things to attend to");
  const markup = `<img src=x onerror="document.title='run'"><b>\\bold</b>`;
  for (const place of ["h1", "#device-0 h3", "#device-0 > .note", "#alerts", "#figures", "#subject", "#results"]) {
    assert.ok((await page.locator(place).textContent()).includes(markup), place);
  }
  assert.equal(await page.locator("main img, b").count(), 0);
  assert.deepEqual(faults, []);
}

async function worksFromTheKeyboard(t, browser) {
  const { page, faults } = await open(t, browser, (await sampleFarm(t, 4, "trouble")).url);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = (attribute) => page.locator(":focus").getAttribute(attribute);
  await page.locator(".chart").first().waitFor();

  await press("Tab", "Tab");
  assert.equal(await focused("aria-label"), "Device 3: Quarantined");
  await press("Enter", "Tab", "Enter");
  for (let i = 0; i < 2; i++) await page.waitForResponse(/v1\/status/); // A whole update lies between the two.
  assert.equal(await page.locator("#device-3 details[open] :focus").count(), 1);

  await press("Tab", "ArrowDown", "Tab", "ArrowRight"); // device 0, and the month
  await page.locator('[aria-label="Time per iteration"][aria-valuemax="359"]').waitFor();
  await press("Tab", "Home", "ArrowRight");
  assert.equal(await focused("aria-valuenow"), "1");
  assert.match(await focused("aria-valuetext"), /^1[56]\d\sµs, /);

  await press("Tab", "Tab", "Tab", "Tab", "Enter");
  assert.equal(await page.locator("tbody tr").count(), 50);
  await page.getByRole("slider").first().hover();
  await page.locator('[aria-valuenow="179"], [aria-valuenow="180"]').first().waitFor();
  assert.deepEqual(faults, []);
}

async function fitsAPhone(t, browser) {
  const options = { viewport: { width: 320, height: 640 }, colorScheme: "dark" };
  const { page } = await open(t, browser, (await sampleFarm(t, 64, "markup")).url, options);
  await page.locator(".chart").first().waitFor();
  assert.equal(await page.locator(".device").count(), 64);
  // Its million candidates take 345 µs.
  assert.match(await page.locator("#device-7 .job").textContent(), /TF · to 78 bits.*2,899\sM\stried\/s/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
}

test("the page", async (all) => {
  const browser = await chromium.launch(browserOptions);
  all.after(() => browser.close());
  await all.test("follows the demo, and says when it has stopped", (t) => followsTheDemo(t, browser));
  await all.test("recovers when the service answers again", (t) => recovers(t, browser));
  await all.test("shows markup as text", (t) => showsMarkupAsText(t, browser));
  await all.test("works from the keyboard", (t) => worksFromTheKeyboard(t, browser));
  await all.test("fits a phone", (t) => fitsAPhone(t, browser));
});

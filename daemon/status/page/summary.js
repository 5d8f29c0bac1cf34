// Renders the top of the page: a one-line verdict on the service's health, the alerts, and totals over all devices.

/** @import { Alert, PrimeNet, Status } from "#api" */
/** @import { Tone } from "./dom.js" */
import { anchor, stateOf } from "./devices.js";
import { html, svg } from "./dom.js";
import { bytes, count, duration, figure, known, measure, moment, power, sum } from "./format.js";

/** @typedef {{ tone: Tone, headline: string, detail: string }} Verdict */

/**
 * @param {Status} status
 * @returns {Verdict}
 */
export function verdictOn({ alerts, devices }) {
  const states = devices.map((device) => stateOf(device)[0].toLowerCase());
  const tally = [...new Set(states)]
    .map((state) => ({ state, n: states.filter((other) => other === state).length }))
    .sort((a, b) => b.n - a.n);
  const detail = tally.map(({ state, n }, i) => `${i === 0 ? count(n, "device") : n}\u00a0${state}`).join(" · ");

  const troubles = alerts.filter((alert) => alert.severity !== "news").length;
  if (alerts.some((alert) => alert.severity === "critical")) {
    return { tone: "critical", headline: `${count(troubles, "thing")} to attend to`, detail };
  }
  if (alerts.some((alert) => alert.kind === "prime")) {
    return { tone: "news", headline: "A new prime was found", detail };
  }
  if (troubles > 0) return { tone: "warning", headline: count(troubles, "warning"), detail };
  if (devices.some((device) => ["warning", "critical"].includes(stateOf(device)[1]))) {
    return { tone: "warning", headline: "Not at full strength", detail };
  }
  if (devices.every((device) => device.state === "paused")) return { tone: "calm", headline: "Paused", detail };
  if (devices.every((device) => device.state === "paused" || device.state === "idle")) {
    return { tone: "calm", headline: "No work is running", detail };
  }
  return { tone: "good", headline: "All is well", detail };
}

/**
 * @param {number | null} lastAnswer
 * @returns {Verdict}
 */
export function verdictOnNoAnswer(lastAnswer) {
  const since = lastAnswer === null ? "" : `What follows is from ${moment(lastAnswer)}. `;
  const detail = `${since}This page keeps asking; on the host, try \`systemctl status gimpsd\`.`;
  return { tone: "critical", headline: "The service is not answering", detail };
}

/** @type {Record<Tone, string>} */
const symbols = {
  good: "M7 12.5l3.5 3.5L17 8.5",
  calm: "M9.5 8v8M14.5 8v8",
  busy: "M12 7v5l3 2",
  warning: "M12 7v6M12 17v0",
  critical: "M8.5 8.5l7 7M15.5 8.5l-7 7",
  news: "M12 6.5v11M7.2 9.2l9.6 5.6M16.8 9.2l-9.6 5.6",
};

/** @param {Tone} tone */
const symbol = (tone) =>
  svg(
    "svg",
    { class: "symbol", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("circle", { cx: 12, cy: 12, r: 12 }),
    svg("path", { d: symbols[tone] }),
  );

/** @param {string} text With commands between backticks. */
const withCommands = (text) => text.split("`").map((piece, i) => (i % 2 ? html("code", {}, piece) : piece));

/**
 * The verdict, with a coloured link to each device's panel. The Tab key stops only at devices that have a problem.
 * @param {Verdict} verdict
 * @param {Status["devices"]} devices
 */
export function verdictView({ tone, headline, detail }, devices) {
  const lamps = devices.map((device) => {
    const [words, colour] = stateOf(device);
    const label = `Device ${device.number}: ${words}`;
    const tabindex = colour === "warning" || colour === "critical" ? 0 : -1;
    const attributes = { class: colour, href: `#${anchor(device)}`, title: label, "aria-label": label, tabindex };
    return html("a", attributes, device.number);
  });
  return html(
    "div",
    { class: `verdict ${tone}` },
    symbol(tone),
    html("div", {}, html("h2", { "aria-live": "polite" }, headline), html("p", {}, withCommands(detail))),
    lamps.length > 1 && html("nav", { class: "lamps", "aria-label": "Devices" }, lamps),
  );
}

/** @param {Status} status */
export function alertsView({ alerts, time }) {
  /** @type {Alert["severity"][]} */
  const order = ["critical", "news", "warning"];
  return order
    .flatMap((severity) => alerts.filter((alert) => alert.severity === severity))
    .map((alert) =>
      html(
        "li",
        { class: `panel ${alert.severity}` },
        symbol(alert.severity),
        html("strong", {}, html("span", { class: "unseen" }, `${alert.severity}: `), alert.message),
        html("span", { class: "quiet", title: moment(alert.since) }, `${duration(time - alert.since)} ago`),
        html("p", {}, withCommands(alert.advice)),
      ),
    );
}

/** @type {Record<PrimeNet["state"], [string, Tone | ""]>} */
const primeNetStates = {
  offline: ["Offline", ""],
  connecting: ["Connecting", ""],
  online: ["Online", ""],
  unreachable: ["Unreachable", "warning"],
  refused: ["Refused", "critical"],
  suspended: ["Suspended", "critical"],
};

/**
 * @param {string} name
 * @param {string} value
 * @param {string} note
 */
const tile = (name, value, note, tone = "") =>
  html(
    "div",
    { class: tone },
    html("dt", {}, name),
    html("dd", { class: "value" }, value),
    html("dd", { class: "quiet" }, note),
  );

/** @param {Status} status */
function primeNetTiles({ primenet, time }) {
  const { state, results_waiting: results, results_held: held, proofs_waiting: proofs } = primenet;
  const [words, tone] = primeNetStates[state];
  const contact = primenet.last_contact;
  const heard = contact === null ? "no contact yet" : `heard ${duration(time - contact)} ago`;
  if (state === "offline") return [tile("PrimeNet", words, "as the settings say")];

  const outbox = [results && count(results, "result"), proofs && count(proofs, "proof"), held && `${held} held`];
  const waiting = results + proofs + held;
  return [
    tile("PrimeNet", words, [heard, primenet.detail].filter(Boolean).join(" · "), tone),
    tile("To deliver", figure(waiting), outbox.filter(Boolean).join(", ") || "all is delivered", held ? "warning" : ""),
  ];
}

/** @param {Status} status */
export function figuresView(status) {
  const { devices, disk, totals, alerts } = status;
  const watts = known(devices.map((device) => device.power_watts));
  const degrees = known(devices.map((device) => device.temperature_celsius));
  const hottest = `${degrees.length > 1 ? "hottest" : "at"} ${figure(Math.max(...degrees), "°C")}`;
  const queues = devices.filter((device) => device.jobs.length > 0).map((device) => device.queue_seconds);
  const queued = count(sum(devices.map((device) => device.jobs.length + device.queue_length)), "job");
  const timed = queues.includes(null) ? "not yet timed" : `for ${duration(Math.min(...known(queues)))} or more`;
  const lasting = queues.length > 0 ? timed : "none is running";
  const lowDisk = alerts.find((alert) => alert.kind === "low_disk")?.severity;
  return [
    ...primeNetTiles(status),
    totals.credit_ghz_days > 0
      ? tile("Credit, GHz-days", measure(totals.credit_ghz_days), `for ${count(totals.results, "result")}`)
      : tile("Results", figure(totals.results), "since the first start"),
    tile("Work in hand", queued, lasting),
    ...(watts.length > 0 ? [tile("Power", power(sum(watts)), degrees.length > 0 ? hottest : "")] : []),
    tile("Free disk", bytes(disk.free_bytes), `residues take ${bytes(disk.used_bytes)}`, lowDisk),
  ];
}

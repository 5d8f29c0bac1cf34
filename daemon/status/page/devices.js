// Renders a panel for each device, with its jobs, its sensor readings and its queue.

/** @import { Device, Job, Status } from "#api" */
/** @import { Tone } from "./dom.js" */
import { badge, html } from "./dom.js";
import { count, duration, energy, figure, measure, moment, power, progress, unknown } from "./format.js";

/** @type {Record<Device["state"], [string, Tone]>} */
const states = {
  working: ["Working", "good"],
  idle: ["Idle", "calm"],
  testing: ["Self-testing", "busy"],
  cooling: ["Throttled", "warning"],
  paused: ["Paused", "calm"],
  resting: ["Backing off", "warning"],
  set_aside: ["Quarantined", "critical"],
};

/** @param {Device} device */
export const stateOf = (device) => states[device.state];

/** @param {Device} device */
export const anchor = (device) => `device-${device.number}`;

/** @param {Job} job */
function workOf({ worktype, stage }) {
  const words = stage.replace(/^S(\d)$/, "stage $1").replace(/^TF(\d+)$/, "to $1 bits");
  return stage === worktype ? worktype : `${worktype} · ${words}`;
}

/** @param {Job} job */
function speedOf({ stage, us_per_iteration: us }) {
  if (us === null) return null;
  return stage.startsWith("TF") ? measure(1e6 / us, "M\u00a0tried/s") : measure(us, "µs/it");
}

/**
 * @param {Job} job
 * @param {number} now
 */
function jobView(job, now) {
  const work = workOf(job);
  const speed = speedOf(job);
  const spent = job.energy_joules === null ? null : energy(job.energy_joules);
  const eta = job.eta_seconds;
  return html(
    "div",
    { class: "job" },
    html(
      "p",
      {},
      html("span", {}, html("strong", {}, `M${job.exponent}`), " ", html("span", { class: "quiet" }, work)),
      html("strong", {}, progress(job.progress)),
    ),
    html("progress", { value: job.progress, "aria-label": `${work} of M${job.exponent}` }),
    html(
      "p",
      { class: "quiet" },
      html("span", {}, speed, spent && html("span", { class: "extra", title: "Energy so far" }, speed && " · ", spent)),
      eta === null
        ? html("span", {}, "timing…")
        : html("span", { title: `Ends ${moment(now + eta)}` }, `${duration(eta)} left`),
    ),
    job.errors > 0 && html("p", { class: "note warning" }, `${count(job.errors, "failed check")} in this job`),
  );
}

/** @param {Device} device */
function queueView({ queue, queue_length: length, queue_seconds: seconds, finishing }) {
  const last = finishing && " · finishing";
  if (length === 0) return html("p", { class: "queue quiet" }, "Nothing queued", last);
  const entries = queue.map(({ exponent, worktype, eta_seconds: eta }) =>
    html(
      "li",
      {},
      html("span", {}, `M${exponent} `, html("span", { class: "quiet" }, worktype)),
      html("span", { class: "quiet" }, eta === null ? unknown : `done in ${duration(eta)}`),
    ),
  );
  const lasting = seconds !== null && ` · ${duration(seconds)}`;
  const more = length > queue.length && html("li", { class: "quiet" }, `and ${figure(length - queue.length)} more`);
  return html(
    "details",
    { class: "queue" },
    html("summary", { class: "quiet" }, `${figure(length)} queued`, lasting, last),
    html("ol", {}, entries, more),
  );
}

/**
 * @param {Device} device
 * @param {number} now
 */
function cardView(device, now) {
  const state = stateOf(device);
  const readings = [
    ["Temperature", figure(device.temperature_celsius, "°C")],
    ["Power", power(device.power_watts)],
    ["Errors", figure(device.errors)],
  ].map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
  const why = device.detail ?? (device.jobs.length === 0 ? "No job is running" : null);
  return html(
    "article",
    { id: anchor(device), class: `panel device ${state[1]}`, tabindex: -1 },
    html(
      "header",
      {},
      html("span", { class: "number" }, device.number),
      html("h3", { title: device.id }, device.name),
      badge(state),
    ),
    device.jobs.map((job) => jobView(job, now)),
    why && html("p", { class: "note" }, why),
    html("dl", {}, readings),
    queueView(device),
  );
}

/** @param {Status} status */
export const devicesView = ({ devices, time }) =>
  html(
    "div",
    { class: devices.length > 12 ? "cards many" : "cards" },
    devices.map((device) => cardView(device, time)),
  );

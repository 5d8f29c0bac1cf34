// The page's entry point. It polls the service's API, keeps the reader's selections, and renders the views.

/** @import { History, Status } from "#api" */
import { chartView } from "./chart.js";
import { devicesView } from "./devices.js";
import { html, part, show } from "./dom.js";
import { duration } from "./format.js";
import { chartsOf } from "./history.js";
import { resultsView } from "./results.js";
import { alertsView, figuresView, verdictOn, verdictOnNoAnswer, verdictView } from "./summary.js";

const statusSeconds = 2;
const historySeconds = 15;
const timeoutSeconds = 8;

/** @type {Status | null} */
let status = null;
/** @type {History | null} */
let history = null;
let span = "day";
/** @type {number | null} */
let cursor = null;
let allResults = false;
const subject = /** @type {HTMLSelectElement} */ (part("subject"));

/**
 * Fetches JSON from the API, or returns null on failure. The URL is relative, so that a reverse proxy may serve the
 * page under any path.
 * @param {string} route
 */
async function ask(route) {
  try {
    const response = await fetch(`api/v1/${route}`, { signal: AbortSignal.timeout(1000 * timeoutSeconds) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

async function refreshStatus() {
  /** @type {Status | null} */
  const answer = await ask("status");
  if (answer && status && answer.version !== status.version) return location.reload();
  status = answer ?? status;

  const verdict = answer ? verdictOn(answer) : verdictOnNoAnswer(status?.time ?? null);
  document.title = `${verdict.headline} · ${status?.computer ?? "gimpsd"}`;
  show(part("verdict"), [verdictView(verdict, answer?.devices ?? [])]);
  part("report").classList.toggle("stale", !answer);
  if (answer) showReport(answer);
}

/** @param {Status} report */
function showReport(report) {
  part("report").hidden = false;
  part("computer").textContent = report.computer;
  const about = [report.primenet.user, `up ${duration(report.uptime_seconds)}`, `version ${report.version}`];
  part("about").textContent = about.filter(Boolean).join(" · ");
  show(part("alerts"), alertsView(report));
  show(part("figures"), figuresView(report));
  show(part("devices"), [devicesView(report)]);
  show(part("results"), resultsView(report, allResults));
  const devices = report.devices.map(({ id, number, name }) => html("option", { value: id }, `${number} · ${name}`));
  show(subject, [html("option", { value: "" }, "All devices"), ...devices]);
  subject.hidden = devices.length < 2;
}

async function refreshHistory() {
  /** @type {History | null} */
  const answer = await ask(`history/${span}`);
  if (answer?.span !== span) return;
  history = answer;
  showCharts();
}

function showCharts() {
  const shown = history;
  const charts = shown ? chartsOf(shown, subject.value).map((chart) => chartView(chart, shown, cursor)) : [];
  const nothing = html("p", { class: "panel empty quiet" }, "The charts begin a few minutes after the first start.");
  show(part("charts"), charts.length > 0 ? charts : [nothing]);
}

/**
 * All charts share one cursor.
 * @param {Event} event
 * @param {(last: number, box: DOMRect) => number | undefined} choose Returns the step, or nothing to ignore the event.
 */
function moveCursor(event, choose) {
  const slider = event.target instanceof Element && event.target.closest("[role=slider]");
  if (!slider) return;
  const last = Number(slider.getAttribute("aria-valuemax"));
  const step = choose(last, slider.getBoundingClientRect());
  if (step === undefined) return;
  event.preventDefault();
  cursor = Math.max(0, Math.min(last, Math.round(step)));
  showCharts();
}

part("charts").addEventListener("pointermove", (event) =>
  moveCursor(event, (last, box) => (last * (event.clientX - box.left)) / box.width),
);
part("charts").addEventListener("keydown", (event) =>
  moveCursor(event, (last) => {
    const at = cursor ?? last;
    return { ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at + 12, PageDown: at - 12, Home: 0, End: last }[event.key];
  }),
);
for (const leaving of ["pointerleave", "focusout"]) {
  part("charts").addEventListener(leaving, () => {
    cursor = null;
    showCharts();
  });
}
subject.addEventListener("change", showCharts);
part("span").addEventListener("change", (event) => {
  span = /** @type {HTMLInputElement} */ (event.target).value;
  cursor = null;
  refreshHistory();
});
part("results").addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLButtonElement) || !status) return;
  allResults = !allResults;
  showReport(status);
});

/**
 * @param {() => Promise<void>} refresh
 * @param {number} seconds The pause between the end of one refresh and the start of the next.
 */
function repeat(refresh, seconds) {
  refresh().finally(() => setTimeout(repeat, 1000 * seconds, refresh, seconds));
}

repeat(refreshStatus, statusSeconds);
repeat(refreshHistory, historySeconds);

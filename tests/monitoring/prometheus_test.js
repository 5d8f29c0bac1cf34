// The metrics, the alert rules and the dashboard, before a real Prometheus. scripts/setup does not install it, since
// its package starts a server that is open to the network.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import test from "node:test";
import { demo, eventually, need, sampleFarm, scratch, source, start } from "./servers.js";

const prometheus = need("prometheus");
const promtool = (args, input) => execFileSync(need("promtool"), args, { input });
const rules = source("systemd/prometheus-rules.yml");
const dashboard = source("systemd/grafana-dashboard.json");

test("the rules fire when they should", () => {
  assert.match(String(promtool(["test", "rules", source("tests/monitoring/rules_test.yml")])), /SUCCESS/);
});

test("Prometheus scrapes the demo, and has an answer for every panel of the dashboard", async (t) => {
  const servers = await Promise.all([demo(t), sampleFarm(t, 8, "markup")]);
  const [demoHost, sampleHost] = servers.map(({ url }) => new URL(url).host);
  const folder = scratch();
  const job = { job_name: "gimpsd", scrape_interval: "1s", static_configs: [{ targets: [demoHost, sampleHost] }] };
  writeFileSync(`${folder}/prometheus.yml`, JSON.stringify({ rule_files: [rules], scrape_configs: [job] }));
  const flags = [`--config.file=${folder}/prometheus.yml`, `--storage.tsdb.path=${folder}/data`];
  const { logged } = start(t, prometheus, [...flags, "--web.listen-address=127.0.0.1:0"]);
  const [, address] = await logged(/Listening on" address=(\S+)/);
  await logged(/ready to receive/);
  const answered = (query) =>
    eventually(query, async () => {
      const reply = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
      assert.equal(reply.status, "success", `${query}: ${reply.error}`);
      return reply.data.result.length > 0;
    });

  await answered(`gimpsd_results_total{instance="${demoHost}"} > 0`);
  for (const { url } of servers) promtool(["check", "metrics"], await (await fetch(`${url}metrics`)).text());
  const { panels } = JSON.parse(readFileSync(dashboard, "utf8"));
  for (const { expr } of panels.flatMap((panel) => panel.targets)) await answered(expr.replaceAll("$instance", ".+"));
});

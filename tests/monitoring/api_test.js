// The replies against what describes them, and the limits on connections.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import test from "node:test";
import Ajv from "ajv/dist/2020.js";
import { demo, eventually, sampleFarm, source } from "./servers.js";

async function checkEveryRoute(url) {
  const description = await (await fetch(`${url}api/v1/openapi.json`)).json();
  // Clients must allow for new fields, but none of today's may go undescribed.
  for (const schema of Object.values(description.components.schemas)) schema.additionalProperties = false;
  const ajv = new Ajv({ strict: false }).addSchema(description, "api");

  for (const [pattern, { get }] of Object.entries(description.paths)) {
    for (const path of get.parameters?.[0].schema.enum.map((word) => pattern.replace(/{.*}/, word)) ?? [pattern]) {
      const response = await fetch(new URL(path, url));
      const described = get.responses[response.status]?.content[response.headers.get("content-type").split(";")[0]];
      assert.ok(described, `${path} gave status ${response.status}, or a type, that is not described`);
      if (!described.schema) continue;
      const valid = ajv.validate(`api${described.schema.$ref}`, await response.json());
      assert.ok(valid, `${path}: ${JSON.stringify(ajv.errors)}`);
    }
  }
}

test("a farm in trouble answers as described", async (t) => {
  await checkEveryRoute((await sampleFarm(t, 8, "trouble")).url);
});

test("the manual lists every metric, and the rules and the dashboard name none that does not exist", async (t) => {
  const metrics = await (await fetch(`${(await sampleFarm(t, 8, "trouble")).url}metrics`)).text();
  const namesIn = (text) => new Set(text.match(/\bgimpsd_\w+/g));
  const read = (file) => readFileSync(source(file), "utf8");
  assert.deepEqual(namesIn(read("docs/monitoring.md")), namesIn(metrics));
  for (const name of namesIn(read("systemd/prometheus-rules.yml") + read("systemd/grafana-dashboard.json"))) {
    assert.match(metrics, new RegExp(`^${name}[{ ]`, "m"));
  }
});

test("slow, oversized and surplus connections are dropped while another is served", async (t) => {
  const { hostname, port } = new URL((await sampleFarm(t, 1, "well")).url);
  const open = async () => {
    const socket = connect(port, hostname).setEncoding("utf8");
    await once(socket, "connect");
    return socket;
  };
  const answer = async (socket) => (await once(socket, "data"))[0];

  const good = await open();
  const slow = await Promise.all(Array.from({ length: 255 }, open));
  for (const socket of slow) socket.resume().write("GET /healthz HT");
  assert.match(await answer(await open()), /^HTTP\/1.1 503 .*limit of 256 connections/s);
  await eventually("the slow ones to be dropped", async () => {
    good.write("GET /healthz HTTP/1.1\r\n\r\n");
    assert.match(await answer(good), /^HTTP\/1.1 200 /);
    return slow.every((socket) => socket.destroyed);
  });
  good.write(`GET /healthz HTTP/1.1\r\nPadding: ${"x".repeat(16 * 1024)}\r\n\r\n`);
  assert.match(await answer(good), /^HTTP\/1.1 413 .*connection: close/s);
  good.end();
  assert.equal((await fetch(`http://${hostname}:${port}/healthz`)).status, 200);
});

test("the demo answers as described, and shows no credential", async (t) => {
  const { url, logged } = await demo(t);
  await checkEveryRoute(url);
  await logged(/stays up/);
  await checkEveryRoute(url);
  for (const route of ["api/v1/status", "metrics"]) {
    assert.doesNotMatch(await (await fetch(url + route)).text(), /(?=\d*[a-f])[0-9a-f]{32}/i);
  }
});

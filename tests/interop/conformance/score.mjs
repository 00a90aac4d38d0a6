// Prints one revision's score from the suite's saved results: score.mjs REVISION FOLDER
// A scenario passes if some check succeeds and none fails or warns. It exits with 1 unless
// all the required ones do.
import { readFileSync, readdirSync } from "node:fs";
import { parse } from "yaml";

const [revision, folder] = process.argv.slice(2);
const list = `node_modules/@modelcontextprotocol/conformance/requirements/${revision}.yaml`;
const requirements = parse(readFileSync(new URL(list, import.meta.url), "utf8"));

function passes(scenario) {
  const name = readdirSync(folder).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
  const checks = JSON.parse(readFileSync(`${folder}/${name}/checks.json`, "utf8"));
  const has = (status) => checks.some((check) => check.status === status);
  return has("SUCCESS") && !has("FAILURE") && !has("WARNING");
}

function report(kind, scenarios) {
  const failing = scenarios.filter((scenario) => !passes(scenario));
  console.log(`${revision}: ${scenarios.length - failing.length} of ${scenarios.length} ${kind} scenarios pass`);
  failing.forEach((scenario) => console.log(`  not ${scenario}`));
  return failing.length === 0;
}

if (!report("required", requirements.server)) process.exitCode = 1;
const unscored = requirements.not_scored.filter(({ leg }) => leg === "server");
report("unscored", unscored.map(({ scenario }) => scenario));

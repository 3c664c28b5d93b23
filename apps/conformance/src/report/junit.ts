// A report as JUnit XML, for CI servers: a suite for each accelerator, with unsupported cases as skipped, and one
// for the requirements that are not implemented.
import { notesOf } from '../suite/requirement.js';
import { requirementOf } from '../suite/select.js';
import { type Markup, markup } from './markup.js';
import { type AcceleratorReport, type CaseResult, replayCommand, type Report, tally } from './report.js';

function totals(results: readonly CaseResult[], missing: number = 0): Markup {
  const { fail, unsupported } = tally(results);
  const seconds = results.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000;
  return markup`tests="${results.length + missing}" failures="${fail}" errors="0" skipped="${unsupported + missing}" time="${seconds}"`;
}

function testCase(report: Report, accelerator: AcceleratorReport, result: CaseResult): Markup {
  const { id, status, message = '', milliseconds } = result;
  const replay = replayCommand(report, accelerator, id);
  const outcome = {
    pass: undefined,
    fail: markup`<failure message="${message.split('\n', 1)[0]}">${message}\n${replay}</failure>`,
    unsupported: markup`<skipped message="${message}"/>`,
  }[status];
  const requirement = report.requirements.find((one) => one.id === requirementOf(id));
  const notes = requirement ? notesOf(requirement, id).join('\n') : '';
  return markup`    <testcase classname="${accelerator.name}.${requirementOf(id)}" name="${id}" time="${milliseconds / 1000}">${outcome}${notes && markup`<system-out>${notes}</system-out>`}</testcase>\n`;
}

/** The report as JUnit XML. */
export function junitReport(report: Report): string {
  const suites = report.accelerators.map(
    (
      accelerator,
    ) => markup`  <testsuite name="${accelerator.name}" ${totals(accelerator.results)} timestamp="${report.createdAt}">
    <properties>
      <property name="device" value="${accelerator.description}"/>
      <property name="environment" value="${report.environment}"/>
      <property name="seed" value="${report.seed}"/>
    </properties>
${accelerator.results.map((result) => testCase(report, accelerator, result))}  </testsuite>\n`,
  );
  const missing = report.requirements.filter(({ notImplemented }) => notImplemented);
  if (missing.length > 0) {
    const cases = missing.map(
      (one) =>
        markup`    <testcase classname="not-implemented" name="${one.id}" time="0"><skipped message="Not implemented: ${one.notImplemented}"/><system-out>${notesOf(one).join('\n')}</system-out></testcase>\n`,
    );
    suites.push(markup`  <testsuite name="not implemented" ${totals([], missing.length)}>\n${cases}  </testsuite>\n`);
  }
  const results = report.accelerators.flatMap((accelerator) => accelerator.results);
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tessamp-conformance" ${totals(results, missing.length)}>
${suites}</testsuites>
`.text;
}

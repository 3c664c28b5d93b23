import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { compareReports, htmlReport, junitReport, parseReport, type Report, type Status, tally } from '../src/index.js';
import { statementOf } from '../src/suite/requirement.js';
import { requireChromium, withPage } from './harness.js';

// Written by version 1. Never edit it: every release must open it.
const text = readFileSync(new URL('fixtures/report-v1.json', import.meta.url), 'utf8');
const report = parseReport(text);

const HOSTILE = `</pre></style><img src=x onerror="document.title='x'"> ]]> & ' \u001b \ud800`;
const SHOWN = HOSTILE.replace('\u001b', '\ufffd').replace('\ud800', '\ufffd');
const hostile: Report = {
  ...report,
  environment: HOSTILE,
  requirements: [
    { id: 'OP-07', statement: HOSTILE, section: HOSTILE, deviation: HOSTILE, caseDeviations: { 'OP-07/f32': HOSTILE } },
    { id: HOSTILE, statement: '', notImplemented: HOSTILE },
  ],
  accelerators: [
    {
      name: HOSTILE,
      options: [HOSTILE],
      devicePath: HOSTILE,
      description: HOSTILE,
      capabilities: { [HOSTILE]: HOSTILE },
      results: [{ id: 'OP-07/f32', status: 'fail', message: HOSTILE, milliseconds: 1 }],
    },
  ],
};

function withStatus(status: Status | 'absent', name = 'wasm'): Report {
  const results = status === 'absent' ? [] : [{ id: 'OP-07/f32', status, milliseconds: 1 }];
  return { ...report, accelerators: [{ ...report.accelerators[0]!, name, results }] };
}

describe('parseReport', () => {
  it('opens a version 1 report and loses nothing', () => {
    expect(report).toEqual(JSON.parse(text));
    expect(tally(report.accelerators[1]!.results)).toEqual({ pass: 1, fail: 1, unsupported: 1 });
  });

  it('opens one that the first release wrote, and shows it as it was', () => {
    const written = readFileSync(new URL('fixtures/report-v1-written.json', import.meta.url), 'utf8');
    const opened = parseReport(written);
    expect(opened).toEqual(JSON.parse(written));
    expect(htmlReport(opened)).toContain('Not applicable: It exposes Direct3D');
    expect(junitReport(opened)).toContain('tests="8" failures="0" errors="0" skipped="1"');
  });

  it('opens one with a byte-order mark', () => expect(parseReport(`\ufeff${text}`)).toEqual(report));

  it.each([
    ['', /^old\.json is not JSON/],
    [text.slice(0, 500), /is not JSON/],
    ['null', /is not a conformance report/],
    ['{"name":"package"}', /is not a conformance report/],
    [text.replace('"version": 1', '"version": 2'), /has version 2.*Update/],
    [text.replace('"fail"', '"failed"'), /damaged at accelerators\.1\.results\.0\.status/],
    [text.replace('OP-07/f64', 'OP-07/f32'), /damaged at accelerators\.0\.results.*twice/],
    [text.replace('"name": "./my gpu.js"', '"name": "wasm"'), /damaged at accelerators.*twice/],
  ])('says what is wrong with bad input %#', (bad, message) =>
    expect(() => parseReport(bad, 'old.json')).toThrow(message),
  );
});

it('a case’s own deviation is stored, and shown with that case', () => {
  const run = () => {};
  const cases = { f32: { deviation: 'It rounds sooner.', run }, f64: run };
  const own = { ...report, requirements: [statementOf({ id: 'OP-07', statement: 'It rounds.', cases })] };
  const opened = parseReport(JSON.stringify(own));
  expect(opened).toEqual(own);
  expect(htmlReport(opened)).toContain('Deviation in OP-07/f32: It rounds sooner.');
  const lines = junitReport(opened).split('\n');
  const noted = lines.filter((line) => line.includes('It rounds sooner.'));
  expect(noted.map((line) => / name="(.*?)"/.exec(line)[1])).toEqual(['OP-07/f32', 'OP-07/f32']);
});

describe('compareReports', () => {
  it('finds a regression in a lost pass and in a new failure, and nowhere else', () => {
    const states = ['pass', 'fail', 'unsupported', 'absent'] as const;
    const changes = states.flatMap((before) =>
      states.flatMap((after) => compareReports(withStatus(before), withStatus(after))),
    );
    expect(changes).toHaveLength(12);
    expect(changes.filter(({ regression }) => regression).map(({ before, after }) => `${before} ${after}`)).toEqual([
      'pass fail',
      'pass unsupported',
      'pass absent',
      'unsupported fail',
      'absent fail',
    ]);
  });

  it('pairs accelerators by name, and lone ones whatever their names', () => {
    expect(compareReports(report, { ...report, accelerators: report.accelerators.toReversed() })).toEqual([]);
    expect(compareReports(withStatus('pass'), withStatus('pass', 'webgpu'))).toEqual([]);
    expect(() => compareReports(report, withStatus('pass', 'webgpu'))).toThrow(/share no accelerator/);
  });
});

describe('in a browser', () => {
  it('the page is a matrix that opens to cases and replay commands, and loads nothing', async (context) => {
    requireChromium(context);
    await withPage({ html: htmlReport(report) }, async (page) => {
      expect(await page.locator('summary.row .cell').allInnerTexts()).toEqual([
        'no case',
        'no case',
        '1/1 pass',
        '1/1 fail',
        '2/2 pass',
        '1/2 pass',
      ]);
      expect(await page.getByText('expected 1.75').isVisible()).toBe(true);
      const replay = page.getByText("tessamp-conformance run OP-07/f64 --backend './my gpu.js' --seed 7");
      expect(await replay.isVisible()).toBe(false);
      await page.click('#OP-07 > summary');
      expect(await replay.isVisible()).toBe(true);
      await page.check('#attention');
      expect(await page.locator('.requirement:visible').count()).toBe(2);
      expect(await page.locator('script, link, [src]').count()).toBe(0);
    });
  });

  it('users’ text stays text in the page, and the XML is well formed', async (context) => {
    requireChromium(context);
    await withPage({ html: htmlReport(hostile) }, async (page) => {
      expect(await page.locator('img').count()).toBe(0);
      expect(await page.locator('.case pre').textContent()).toBe(SHOWN);
      const read = (xml: string, selector: string, attribute: string) =>
        page.evaluate(
          ([xml, selector, attribute]) => {
            const parsed = new DOMParser().parseFromString(xml, 'application/xml');
            return [...parsed.querySelectorAll(`parsererror, ${selector}`)].map((node) => node.getAttribute(attribute));
          },
          [xml, selector, attribute] as const,
        );
      expect(await read(junitReport(hostile), 'failure', 'message')).toEqual([SHOWN]);
      expect(await read(junitReport(report), 'testsuites, testsuite', 'failures')).toEqual(['1', '0', '1']);
      expect(await read(junitReport(report), 'testcase:has(skipped)', 'name')).toEqual(['OP-07/f64']);
    });
  });
});

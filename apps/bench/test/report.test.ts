import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { arrayView, parallelForEach } from 'tessamp';
import { expect, onTestFinished, test } from 'vitest';
import { kernelSuite } from '../src/kernel-suite.js';
import { runNativePeers } from '../src/peers/native.js';
import { updatePage } from '../src/report/page.js';
import { Comparison, formatResult, parseResults } from '../src/report/results.js';
import { ratiosTable } from '../src/report/table.js';
import type { Result, Session } from '../src/suite.js';
import type { Workload } from '../src/workload.js';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'tessamp-bench-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function recorder(peers?: string) {
  const log = { results: [] as Result[], notes: [] as string[], failures: [] as string[] };
  const session: Session = {
    accelerators: ['reference'],
    budget: 0,
    peers,
    wants: () => true,
    report: (result) => log.results.push(result),
    note: (text) => log.notes.push(text),
    fail: (text) => log.failures.push(text),
  };
  return { ...log, session };
}

/** The kernel stores `value` where plain JavaScript stores 1. */
function filling(name: string, value: number): Workload {
  return {
    name,
    prepare() {
      const out = arrayView(new Float32Array(8));
      return {
        inputs: [],
        output: out,
        launch: (on) => parallelForEach(on, out.extent, () => [[out, value], (i) => out.set(i, value)]),
        javascript: () => out.data().fill(1),
      };
    },
  };
}

const suite = kernelSuite('small', 'Small <jobs>', [filling('right', 1), filling('wrong', 1.001)], {
  external: runNativePeers,
});

test('a checksum that differs from plain JavaScript’s fails the run, and absent peers are mentioned', async () => {
  const { session, results, notes, failures } = recorder();
  await suite.run(['right', 'wrong'], session);
  expect(results.slice(0, 3).map(({ contender, checksum }) => [contender, checksum])).toEqual([
    ['js', 29],
    ['tessamp-reference', 29],
    ['tessamp-reference-copies', 29],
  ]);
  expect(failures.map((text) => text.split(':')[0])).toEqual([
    'wrong on tessamp-reference',
    'wrong on tessamp-reference-copies',
  ]);
  expect(notes.join()).toContain('absent');
});

test.skipIf(process.platform === 'win32')('native peers are run and checked, and a broken one is absent', async () => {
  const folder = scratch();
  const line = '{"workload":"right","contender":"openmp","ms":2,"checksum":30}';
  for (const [name, script] of Object.entries({ native: `echo '${line}'`, opencl: 'exit 3' })) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(folder, name), 0o755);
  }
  const { session, results, notes, failures } = recorder(folder);
  await suite.run(['right'], session);
  expect(results.at(-1)).toEqual(JSON.parse(line));
  expect(failures).toEqual(['right on openmp: expected the checksum 29, got 30.']);
  expect(notes.join()).toContain('opencl is absent');
});

const RUN = Object.entries({
  right: { js: 8, 'tessamp-wasm': 4, 'gpujs-cpu': 20, 'gpujs-webasm': 12 },
  wrong: { js: 8, 'tessamp-wasm': 1 },
}).flatMap(([workload, row]) =>
  Object.entries(row).map(([contender, ms]) => ({ workload, contender, ms, checksum: 1 })),
);

test('ratios are geometric means over the workloads that both ran, against gpu.js’s best mode', () => {
  const comparison = new Comparison(RUN);
  expect(comparison.summary('tessamp-wasm')).toEqual({
    mean: expect.closeTo(4),
    count: 2,
    least: { workload: 'right', ratio: 2 },
  });
  expect(comparison.summary('tessamp-wasm', 'gpujs-best')).toMatchObject({ mean: expect.closeTo(3), count: 1 });
});

test('native is compared with ISPC, and with the same form of call on wasm', () => {
  const times = { ispc: 3, 'tessamp-wasm': 8, 'tessamp-wasm-sync': 3, 'tessamp-native': 2, 'tessamp-native-sync': 1 };
  const results = Object.entries(times).map(([contender, ms]) => ({ workload: 'w', contender, ms, checksum: 1 }));
  const rows = ratiosTable(new Comparison(results)).split('\n');
  expect(rows[0]).toMatch(/ispc \| +tessamp-wasm \|$/);
  expect(rows.slice(2).map((row) => row.replace(/ +/g, ' '))).toEqual([
    '| tessamp-native | 1.50× (1.50× w) | 4.0× (4.0× w) |',
    '| tessamp-native-sync | 3.0× (3.0× w) | 3.0× (3.0× w) |',
    '| tessamp-wasm | 0.38× (0.38× w) | - |',
    '| tessamp-wasm-sync | 1.00× (1.00× w) | - |',
  ]);
});

test('saved results are read back, with a byte-order mark, CRLF and npm’s banner, and a damaged line is named', () => {
  const lines = RUN.map(formatResult);
  expect(parseResults(`\ufeff${lines.join('\r\n\r\n> bench\r\n')}`, 'run')).toEqual(RUN);
  expect(() => parseResults(`${lines[0]}\n{"workload":`, 'run.jsonl')).toThrow('Line 2 of run.jsonl');
});

test('a page gets its table and chart, and keeps the rest', () => {
  const page = join(scratch(), 'speed.md');
  const rest = '\n\n<!-- bench:other -->\nkept\n<!-- /bench -->\n';
  writeFileSync(page, `# Speed\n\n<!-- bench:small -->\nstale\n<!-- /bench -->${rest}`);
  const [, picture] = updatePage(page, [suite], RUN);
  const text = readFileSync(page, 'utf8');
  expect(text).toMatch(/^# Speed[^]*\| wrong +\| +8\.00 \| +1\.00 \(8\.0×\) \|[^]*\(speed-small\.svg\)/);
  expect([text.includes('stale'), text.endsWith(rest)]).toEqual([false, true]);
  expect(readFileSync(picture!, 'utf8')).toContain('Small &#60;jobs&#62;');
  expect(() => updatePage(page, [suite], [])).toThrow('has no');
});

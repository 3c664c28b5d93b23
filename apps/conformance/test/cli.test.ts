import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { main } from '../src/cli/program.js';
import { parseReport } from '../src/index.js';

const folder = mkdtempSync(join(tmpdir(), 'conformance-'));
const fixture = (name: string) => join(import.meta.dirname, 'fixtures', name);
const stored = readFileSync(fixture('report-v1.json'), 'utf8');
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, contents: string | Uint8Array) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

async function command(...args: string[]) {
  const printed = { out: '', err: '' };
  const into = (key: 'out' | 'err', end: string) => (text?: unknown) =>
    Boolean((printed[key] += `${text ?? ''}${end}`));
  vi.spyOn(console, 'log').mockImplementation(into('out', '\n'));
  vi.spyOn(console, 'error').mockImplementation(into('err', '\n'));
  vi.spyOn(process.stdout, 'write').mockImplementation(into('out', ''));
  vi.spyOn(process.stderr, 'write').mockImplementation(into('err', ''));
  try {
    await main(args);
    return { ...printed, code: process.exitCode ?? 0 };
  } finally {
    vi.restoreAllMocks();
    process.exitCode = undefined;
  }
}

describe('list', () => {
  it('shows statements, deviations and cases', async () => {
    const { code, out } = await command('list', 'EXT-03', 'TILE-10');
    expect(code).toBe(0);
    expect(out).toMatch(
      /^EXT-03 +`size`.*\n.*section 4\.2\.3\n +Deviation: .*\n +EXT-03\/product\nTILE-10 .*\n.*8\.1\n +Not applicable: /,
    );
    expect(JSON.parse((await command('list', 'EXT-03', '--json')).out).requirements[0].cases).toEqual([
      'EXT-03/product',
    ]);
  });
});

describe('run', () => {
  it('runs on each accelerator and writes every format', async () => {
    const [json, junit, html] = ['r.json', 'r.xml', 'r.html'].map((name) => join(folder, 'new', name)) as [
      string,
      string,
      string,
    ];
    const options = [
      '-a',
      'wasm:1',
      '--accelerator',
      'reference',
      '--seed',
      '5',
      '--json',
      json,
      '--junit',
      junit,
      '--html',
      html,
    ];
    const { code, out, err } = await command('run', 'IDX-08', 'FIELD-04/signs', ...options);
    expect(code).toBe(0);
    expect(out).toMatch(/wasm:1: 3 passed, 0 failed, 0 unsupported[^]*reference: 3 passed[^]*seed 5/);
    expect(err).toMatch(/wasm:1 2\/3 IDX: 2 passed.*\nwasm:1 3\/3 FIELD: 1 passed/);
    const { seed, accelerators } = parseReport(readFileSync(json, 'utf8'));
    expect([seed, ...accelerators.map(({ devicePath }) => devicePath)]).toEqual([5, 'wasm', 'reference']);
    expect(readFileSync(junit, 'utf8')).toContain('tests="6" failures="0"');
    expect(readFileSync(html, 'utf8')).toContain('run FIELD-04/signs --accelerator wasm:1 --seed 5');
  });

  it('shows deviations, and what is not implemented, in every format', async () => {
    const [json, junit, html] = ['g.json', 'g.xml', 'g.html'].map((name) => join(folder, name));
    const { code, out } = await command('run', 'ACC-08', 'D3D-10', '--json', json, '--junit', junit, '--html', html);
    expect(code).toBe(0);
    expect(out).toContain('1 with a stated deviation, 0 not applicable, 1 not implemented');
    const files = [json, junit, html].map((path) => readFileSync(path, 'utf8'));
    for (const text of [out, ...files]) {
      expect(text).toContain('No accelerator has only the limited kind');
      expect(text).toMatch(/not ?implemented\W+tessamp has no/i);
    }
    for (const text of files) expect(text).toMatch(/section\W+3\.2\.6/);
    expect(parseReport(files[0])).toEqual(JSON.parse(files[0]));
    expect(files[1]).toContain('<testsuites name="tessamp-conformance" tests="2" failures="0" errors="0" skipped="1"');
  });

  it('exits by itself with 1 for a failing back end from a module, and says how to replay', () => {
    const args = ['--conditions=@tessamp/source', '--import=tsx', '../src/cli.ts', 'run', 'IDX-08', 'FIELD-04/signs'];
    const { status, stdout } = spawnSync(process.execPath, [...args, '--backend', './fixtures/forgetful-backend.ts'], {
      cwd: import.meta.dirname,
      encoding: 'utf8',
      timeout: 100_000,
    });
    expect(stdout).toContain(
      'Replay: tessamp-conformance run FIELD-04/signs --backend ./fixtures/forgetful-backend.ts --seed 1',
    );
    expect(stdout).toMatch(/2 passed, 1 failed.*\n +Forgetful/);
    expect(status).toBe(1);
  });

  it.each([
    [[], /Usage/],
    [['fly'], /unknown command/],
    [['run', '--quick'], /unknown option/],
    [['run', 'NOPE-1'], /No requirement or case matches "NOPE-1"/],
    [['run', '--seed', '1.5'], /whole number/],
    [['run', '-a', 'cuda'], /got "cuda"/],
    [['run', '-a', 'wasm', '-a', 'cuda'], /got "cuda"/],
    [['run', '-a', 'wasm:many'], /threads/],
    [['run', '-a', 'webgpu:fast'], /key=value/],
    [['run', '-a', 'wasm', '-a', 'wasm'], /named twice/],
    [['run', '--backend', './absent.js'], /absent\.js.*no such file/],
    [['run', '--backend', file('none.mjs', 'export const other = 1;')], /default export/],
    [['run', '--backend', file('part.mjs', 'export default { capabilities: {} };')], /without `allocate`/],
    [['run', '--backend', file('throws.mjs', 'export default () => { throw new Error("No driver."); };')], /No driver/],
    [['run', '--json', folder], /Cannot write.*folder/],
    [['run', '--json', join(folder, 'same'), '--html', join(folder, '.', 'same')], /same file/],
  ])('exits with 2 before any case runs for %j', async (args, message) => {
    const { code, out, err } = await command(...args);
    expect([code, out]).toEqual([2, '']);
    expect(err).toMatch(message);
    expect(err).not.toMatch(/passed/);
  });
});

describe('compare', () => {
  it('exits with 0 for the same report as Windows saves it', async () => {
    const saved = file('windows.json', `\ufeff${stored.replaceAll('\n', '\r\n')}\r\n`);
    expect(await command('compare', fixture('report-v1.json'), saved)).toMatchObject({
      code: 0,
      out: '0 regression(s), 0 other change(s).\n',
    });
  });

  it('exits with 1 for a regression, and with 0 for its fix', async () => {
    const worse = file(
      'worse.json',
      stored.replace('"status": "pass"', '"status": "fail", "message": "Wrong\\u001b[2J."'),
    );
    const { code, out } = await command('compare', fixture('report-v1.json'), worse);
    expect(out).toContain('wasm  ATOM-02/f32  pass -> fail\n      Wrong\ufffd[2J.');
    expect([code, (await command('compare', worse, fixture('report-v1.json'))).code]).toEqual([1, 0]);
  });

  it.each([
    [join(folder, 'absent.json'), /Cannot read .*absent\.json/],
    [file('utf16.json', Buffer.from(`\ufeff${stored}`, 'utf16le')), /utf16\.json.*utf-8/],
    [file('page.json', '<!doctype html>'), /page\.json is not JSON/],
  ])('exits with 2 for a bad file %#', async (path, message) => {
    expect(await command('compare', path, fixture('report-v1.json'))).toMatchObject({
      code: 2,
      err: expect.stringMatching(message),
    });
  });
});

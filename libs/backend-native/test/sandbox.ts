// Gives each test folders and compilers of its own, so that none touches the user's cache.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, vi } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'tessamp-native-'));
const realCompiler = process.env.CC ?? 'cc';
process.env.XDG_CACHE_HOME = join(root, 'cache');
afterEach(() => void vi.unstubAllEnvs());
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(root, 'folder-'));

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** An empty cache and temporary folder, until the test ends. */
export function freshFolders() {
  const folders = { cache: newFolder(), temporary: newFolder() };
  vi.stubEnv('XDG_CACHE_HOME', folders.cache);
  vi.stubEnv('TMPDIR', folders.temporary);
  return folders;
}

/** A script around the real compiler. It records each run's arguments and source, and first runs `before`'s shell text. */
export function spyCompiler(name = 'cc') {
  const folder = newFolder();
  const [path, runs, hook] = [name, 'runs', 'hook'].map((file) => join(folder, file));
  mkdirSync(runs);
  writeFileSync(hook, '');
  const script = `#!/bin/sh
    { echo "$@"; for word; do case $word in *.c) cat "$word";; esac; done; } > '${runs}'/$$
    . '${hook}'
    exec ${realCompiler} "$@"\n`;
  writeFileSync(path, script, { mode: 0o755 });
  const all = () => filesIn(runs).map((file) => readFileSync(file, 'utf8'));
  return {
    path,
    all,
    kernels: () => all().filter((run) => run.includes('run0')),
    before: (text) => writeFileSync(hook, text),
  };
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

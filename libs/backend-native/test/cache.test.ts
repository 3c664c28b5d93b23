import { chmodSync, chownSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Cache, keyOf, MAX_SHARD_BYTES } from '../src/build/cache.js';
import { loadLibrary } from '../src/build/workspace.js';
import { filesIn, freshFolders, newFolder } from './sandbox.js';

const [key, contents] = [keyOf('a kernel'), Buffer.from('its machine code')];

describe('the cache', () => {
  test('is private to the user, whatever the umask', () => {
    const { cache } = freshFolders();
    const umask = process.umask(0);
    new Cache().write(key, contents);
    process.umask(umask);
    const [file] = filesIn(cache);
    const modes = [file, dirname(file), join(cache, 'tessamp')].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o600, 0o700, 0o700]);
    expect(new Cache().read(key)).toEqual(contents);
  });

  test('gives nothing for an entry that is cut short, changed or under the wrong name', () => {
    const folder = newFolder();
    const cache = new Cache([folder]);
    cache.write(key, contents);
    const [file] = filesIn(folder);
    const whole = readFileSync(file);
    const damage = fc.property(fc.nat(whole.length - 1), fc.nat(8), (at, bit) => {
      writeFileSync(file, bit === 8 ? whole.subarray(0, at) : whole.with(at, whole[at] ^ (1 << bit)));
      return cache.read(key) === undefined;
    });
    fc.assert(damage, { seed: 1 });

    const other = key[0] + keyOf('another').slice(1);
    cache.write(key, contents);
    copyFileSync(file, join(dirname(file), other));
    expect([cache.read(key), cache.read(other)]).toEqual([contents, undefined]);
  });

  const exposures = {
    'a folder that others can write': (folder) => chmodSync(folder, 0o777),
    'a file that others can write': (folder) => chmodSync(filesIn(folder)[0], 0o666),
    ...(process.geteuid() === 0 && {
      "another user's folder": (folder) => chownSync(folder, 1, 1),
      "another user's file": (folder) => chownSync(filesIn(folder)[0], 1, 1),
    }),
  };
  test.each(Object.entries(exposures))('does not trust %s, and still stores', (_, expose) => {
    const folders = [newFolder(), newFolder()];
    const cache = new Cache(folders);
    cache.write(key, contents);
    expose(folders[0]);
    expect(cache.read(key)).toBeUndefined();
    cache.write(key, contents);
    expect(cache.read(key)).toEqual(contents);
  });

  test('is kept in the home folder, or in the temporary one if the home is missing or unusable', () => {
    const { temporary } = freshFolders();
    const [home, blocked] = [newFolder(), newFolder()];
    const usual = process.platform === 'darwin' ? 'Library' : '.cache';
    writeFileSync(join(blocked, usual), '');
    vi.stubEnv('XDG_CACHE_HOME', undefined);
    for (const folder of [home, blocked, join(home, 'missing')]) {
      vi.stubEnv('HOME', folder);
      new Cache().write(keyOf(folder), contents);
      expect(new Cache().read(keyOf(folder))).toEqual(contents);
    }
    expect([filesIn(join(home, usual)).length, filesIn(temporary).length]).toEqual([1, 2]);
    expect(existsSync(join(home, 'missing'))).toBe(false);
  });

  test("stays within its bound by dropping the least recently used, and no one else's files", () => {
    const folder = newFolder();
    const cache = new Cache([folder]);
    const keys = Array.from({ length: 12 }, (_, k) => `a${keyOf(k).slice(1)}`);
    mkdirSync(join(folder, 'a'), { mode: 0o700 });
    writeFileSync(join(folder, 'a', 'notes.txt'), '');
    utimesSync(join(folder, 'a', 'notes.txt'), 0, 0);
    for (const [k, each] of keys.entries()) {
      cache.write(each, Buffer.alloc(MAX_SHARD_BYTES / 4 - 4096));
      utimesSync(join(folder, 'a', each), k + 1, k + 1);
      cache.read(keys[0]);
    }
    expect(readdirSync(join(folder, 'a')).sort()).toEqual([keys[0], ...keys.slice(-3), 'notes.txt'].sort());
  });
});

describe('a library', () => {
  const mountedNoexec =
    (...folders) =>
    (file) => {
      if (folders.some((folder) => file.startsWith(folder))) throw new Error('failed to map segment');
      return readFileSync(file);
    };

  test('is loaded from the cache folder if it cannot be from the temporary one, and leaves no file', () => {
    const { cache, temporary } = freshFolders();
    expect(loadLibrary(contents, mountedNoexec(temporary))).toEqual(contents);
    expect([...readdirSync(temporary), ...readdirSync(join(cache, 'tessamp'))]).toEqual([]);
  });

  test('that no folder can hold gives the causes and the remedy', () => {
    const { cache, temporary } = freshFolders();
    expect(() => loadLibrary(contents, mountedNoexec(cache, temporary))).toThrow(/failed to map segment.*Set TMPDIR/);
  });
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { manifestIn, projects, root } from '../workspace.js';

it('every command is a file that exists before the build, when npm links it', () => {
  const commands = projects.flatMap(({ bin = {}, folder }) => Object.values(bin).map((path) => ({ folder, path })));
  expect(commands).not.toEqual([]);
  expect(commands.filter(({ folder, path }) => path.includes('dist/') || !existsSync(join(folder, path)))).toEqual([]);
});

it('no script needs a POSIX shell', () => {
  const scripts = [manifestIn(root), ...projects].flatMap(({ scripts = {} }) => Object.values(scripts));
  expect(scripts.filter((script) => /[$*';`]|\/dev\/|^\w+=|\b(rm|cp|mkdir|sh|bash) /.test(script))).toEqual([]);
});

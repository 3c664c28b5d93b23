// What `npm ci` builds. One process does it all, since starting TypeScript takes longer than building a package.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { assembleGitPackage } from './git-package/assemble.js';
import { projects, root } from './workspace.js';

const built = projects.filter(({ name, scripts }) => scripts?.['build'] && name !== '@tessamp/playground');
execFileSync(process.execPath, [join(root, 'tools/build.mjs'), ...built.map(({ folder }) => folder)], {
  stdio: 'inherit',
});
assembleGitPackage();

// A user's project: the program, and copies of the built packages where npm would put them.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { execute } from '../../../tools/execute.js';
import { withSiblings } from '../../../tools/workspace.js';

const app = join(import.meta.dirname, '..');

function install(packages, folder) {
  for (const { name, folder: source } of packages) {
    for (const part of ['package.json', 'dist']) {
      cpSync(join(source, part), join(folder, 'node_modules', name, part), { recursive: true });
    }
  }
}

// Inside the repository, so that other people's packages resolve.
mkdirSync(join(app, 'out'), { recursive: true });
const scratch = mkdtempSync(join(app, 'out', 'projects-'));
afterAll(() => rmSync(scratch, { recursive: true }));
install(withSiblings(['tessamp', '@tessamp/backend-gpujs', '@tessamp/backend-webgpu']), scratch);

export class Project {
  readonly folder = mkdtempSync(join(scratch, 'project-'));

  constructor() {
    cpSync(join(app, 'src'), this.path('src'), { recursive: true });
    install(withSiblings(['@tessamp/lang']), this.path('src/vendor'));
    this.write('package.json', '{ "type": "module" }');
    this.write('tsconfig.json', '{ "compilerOptions": { "target": "ES2022" } }');
  }

  path(file: string): string {
    return join(this.folder, file);
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8');
  }

  write(file: string, text: string): void {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text);
  }

  /** Gives what it printed, once it has ended by itself with status 0. */
  node(...args: string[]): Promise<string> {
    return execute(this.folder, process.execPath, ...args);
  }
}

// Runs an example as its command does, against the built packages.
import { execFile } from 'node:child_process';
import { join } from 'node:path';

export function commandOf(name: string, ...args: string[]): [file: string, args: string[]] {
  return [process.execPath, ['--import', 'tsx', join(import.meta.dirname, `../${name}.ts`), ...args]];
}

export function run(name: string, ...args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(...commandOf(name, ...args), { timeout: 100_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

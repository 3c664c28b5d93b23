// Runs a program as a user's shell would.
import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';

const env = {
  // WebGPU with no GPU: Chromium's software driver, unless the caller has chosen another.
  VK_ICD_FILENAMES: '/usr/lib/chromium/vk_swiftshader_icd.json',
  XDG_RUNTIME_DIR: tmpdir(),
  ...process.env,
};

/** Runs the npm that started this script. On Windows `npm` is a batch file, which only a shell can start. */
export function npm(cwd: string, ...args: string[]): Promise<string> {
  const script = process.env['npm_execpath'];
  if (!script) throw new Error('Expected to be started by npm. Use `npm run pack` or `npm run pack:check`.');
  return execute(cwd, process.execPath, script, ...args);
}

/** Gives what the program printed. If it fails, or runs for five minutes, the error holds all its output. */
export async function execute(cwd: string, program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, timeout: 300_000, maxBuffer: 2 ** 26 })).stdout;
  } catch (cause) {
    const { message, stdout } = cause as Error & { stdout?: string };
    throw new Error(`${message}\n${stdout ?? ''}`.trim(), { cause });
  }
}

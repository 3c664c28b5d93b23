// Finds the system's C compiler, runs it with no shell, and puts its failures in words.
import { UnsupportedFeatureError } from '@tessamp/lang';
import { fs, os, path } from './node.js';

export interface Compiler {
  /** The program's path, and then any arguments that came with it, as in `ccache gcc`. */
  readonly command: readonly string[];
  /** Changes when the compiler is replaced. It is found without running anything. */
  readonly identity: unknown;
}

/** How a run of the compiler ended. */
export interface Exit {
  readonly status: number | null;
  readonly signal: string | null;
  /** Why it could not start, or was given up on. */
  readonly error?: string | undefined;
  readonly diagnostics: string;
}

export const MAX_BUILD_SECONDS = 300;
const MAX_DIAGNOSTIC_LINES = 8;

/** For each family of systems, by its id in os-release. */
const INSTALL_COMMANDS: Readonly<Record<string, string>> = {
  debian: 'sudo apt install gcc libc6-dev',
  fedora: 'sudo dnf install gcc',
  alpine: 'sudo apk add gcc musl-dev',
  arch: 'sudo pacman -S gcc',
  suse: 'sudo zypper install gcc',
};

/** `given` is the value of `CC`. */
export function findCompiler(given: string | undefined): Compiler {
  const text = given?.trim();
  const [name, ...words] = !text ? [] : locate(text) ? [text] : text.split(/\s+/);
  const program = name ? locate(name) : (locate('cc') ?? locate('gcc') ?? locate('clang'));
  if (!program) {
    const cause = name ? `CC names \`${name}\`, which is not a program` : 'there is no `cc` on the PATH';
    throw new UnsupportedFeatureError(`The native accelerator needs a C compiler, and ${cause}. ${installAdvice()}`);
  }
  const command = [program, ...words];
  const identity = command.map((word) => {
    const file = locate(word);
    const stats = file && fs.statSync(file);
    return stats ? [word, fs.realpathSync.native(file), stats.size, stats.mtimeMs] : word;
  });
  return { command, identity };
}

/** Unlike a shell, it never takes a program from the working directory unless asked to by a path. */
function locate(name: string): string | undefined {
  const folders = name.includes('/')
    ? [process.cwd()]
    : (process.env.PATH ?? '/usr/bin:/bin').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.resolve(folder, name)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function installAdvice(): string {
  const release = fs.existsSync('/etc/os-release') ? fs.readFileSync('/etc/os-release', 'utf8') : '';
  const ids = release.match(/^ID(_LIKE)?=.*/gm)?.join(' ') ?? '';
  const family = Object.keys(INSTALL_COMMANDS).find((id) => ids.includes(id)) ?? 'debian';
  const command = process.platform === 'darwin' ? 'xcode-select --install' : INSTALL_COMMANDS[family];
  return `Install one with \`${command}\`, set CC to GCC or Clang, or use the 'wasm' accelerator.`;
}

/** The compiler's own temporary files go in the build's folder, so that a killed one leaves nothing. */
export function environmentIn(folder: string): NodeJS.ProcessEnv {
  return { ...process.env, LC_ALL: 'C', TMPDIR: folder };
}

/** Blocks until the compiler ends, and gives its output. `task` completes "could not". */
export function runCompiler({ command }: Compiler, args: readonly string[], folder: string, task: string): string {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status, signal, error, stdout, stderr } = spawnSync(command[0]!, [...command.slice(1), ...args], {
    env: environmentIn(folder),
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    timeout: MAX_BUILD_SECONDS * 1000,
    killSignal: 'SIGKILL',
  });
  if (status === 0) return stdout;
  throw compilerFailure(command, task, { status, signal, error: error?.message, diagnostics: stderr ?? '' });
}

/** It is a refusal, since it comes before the launch has touched any data. */
export function compilerFailure(command: readonly string[], task: string, exit: Exit): UnsupportedFeatureError {
  const { status, signal, error, diagnostics } = exit;
  const cause = error ?? (signal ? `it was killed by ${signal}` : `it exited with status ${status}`);
  const lines = diagnostics.trim().split('\n').slice(0, MAX_DIAGNOSTIC_LINES);
  const remedy =
    signal && !error
      ? "It may have run out of memory. Try again, or use the 'wasm' accelerator."
      : `The native accelerator needs a working GCC or Clang. ${installAdvice()}`;
  return new UnsupportedFeatureError(
    [
      `The C compiler \`${command.join(' ')}\` could not ${task}: ${cause}. ${remedy}`,
      ...lines.filter(Boolean).map((line) => `  ${line.slice(0, 300)}`),
    ].join('\n'),
  );
}

export function signalName(number: number): string {
  return Object.entries(os.constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
}

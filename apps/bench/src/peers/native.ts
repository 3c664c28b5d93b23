// Runs the optional native peers: programs in a folder that take workload names and print the benchmark's JSON lines.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, extname, join, resolve } from 'node:path';
import { parseResults } from '../report/results.js';
import type { Result, Session } from '../suite.js';

export function* runNativePeers(workloads: readonly string[], session: Session): Generator<Result> {
  if (session.peers === undefined) {
    session.note('The native peers (OpenCL on PoCL, C with OpenMP) are absent. Give their folder with --peers.');
    return;
  }
  const programs = findPrograms(resolve(session.peers));
  if (programs.length === 0) session.note(`The native peers are absent: ${session.peers} has no program or C file.`);
  const scratch = mkdtempSync(join(tmpdir(), 'tessamp-peers-'));
  try {
    for (const path of programs) {
      try {
        const program = path.endsWith('.c') ? compile(path, scratch) : path;
        yield* parseResults(execute(program, workloads, { BENCH_MS: String(session.budget) }), path);
      } catch (error) {
        session.note(`The native peer ${basename(path)} is absent: ${(error as Error).message.trim()}`);
      }
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Executables, and C files that have no executable of the same name. */
function findPrograms(folder: string): string[] {
  const files = readdirSync(folder).map((name) => join(folder, name));
  const executables = files.filter((path) => ['', '.exe'].includes(extname(path)) && isExecutable(path));
  return [...executables, ...files.filter((path) => path.endsWith('.c') && !executables.includes(path.slice(0, -2)))];
}

function isExecutable(path: string): boolean {
  const status = statSync(path);
  return status.isFile() && (status.mode & 0o111) !== 0;
}

function compile(source: string, folder: string): string {
  const program = join(folder, basename(source, '.c'));
  const usesOpenCl = readFileSync(source, 'utf8').includes('CL/cl.h');
  const flags = usesOpenCl ? ['-O2', '-lOpenCL'] : ['-O3', '-march=native', '-fopenmp'];
  execute('gcc', [source, '-o', program, ...flags, '-lm']);
  return program;
}

function execute(program: string, args: readonly string[], variables: Record<string, string> = {}): string {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...variables } });
}

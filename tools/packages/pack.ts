// Packs packages as `npm publish` would, without a registry.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { npm } from '../execute.js';
import { type Project, root } from '../workspace.js';

/** Writes the projects' tarballs into a folder, and gives their paths by package name. */
export async function pack(projects: readonly Project[], folder: string): Promise<Record<string, string>> {
  mkdirSync(folder, { recursive: true });
  const workspaces = projects.map(({ name }) => `--workspace=${name}`);
  const report = await npm(root, 'pack', '--json', `--pack-destination=${folder}`, ...workspaces);
  const tarballs = Object.values(JSON.parse(report) as Record<string, { name: string; filename: string }>);
  return Object.fromEntries(tarballs.map(({ name, filename }) => [name, join(folder, filename)]));
}

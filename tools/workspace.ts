// The packages of this repository, as their manifests describe them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The parts of a package.json that the tools read. */
export interface Manifest {
  name: string;
  private?: boolean;
  bin?: Record<string, string>;
  scripts?: Record<string, string>;
  exports: Record<string, string | { '@tessamp/source'?: string }>;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

/** A library or an app. */
export interface Project extends Manifest {
  /** Its absolute path. */
  folder: string;
}

/** The repository's absolute path. */
export const root: string = fileURLToPath(new URL('..', import.meta.url));

/** Reads a folder's package.json. */
export function manifestIn(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
}

/** Every library and app. */
export const projects: Project[] = ['libs', 'apps']
  .flatMap((group) => readdirSync(join(root, group)).map((name) => join(root, group, name)))
  .filter((folder) => existsSync(join(folder, 'package.json')))
  .map((folder) => ({ ...manifestIn(folder), folder }));

/** Those that go to the registry. */
export const published: Project[] = projects.filter((project) => !project.private);

/** What npm installs with a package: its dependencies, and the peers that are not optional. */
export function needsOf({ dependencies, peerDependencies, peerDependenciesMeta }: Manifest): string[] {
  return Object.keys({ ...dependencies, ...peerDependencies }).filter(
    (name) => !peerDependenciesMeta?.[name]?.optional,
  );
}

/** The named packages, and every other of ours that installing them brings. */
export function withSiblings(names: readonly string[]): Project[] {
  const found = new Set<Project>();
  for (const name of names) {
    const project = published.find((candidate) => candidate.name === name);
    if (!project) throw new Error(`Expected one of ${published.map((one) => one.name).join(', ')}, got "${name}".`);
    found.add(project);
  }
  for (const project of found) {
    for (const sibling of published) if (needsOf(project).includes(sibling.name)) found.add(sibling);
  }
  return [...found];
}

/** A package's public entries, as import specifiers and absolute source paths. */
export function entriesOf({ name, exports, folder }: Project): { specifier: string; source: string }[] {
  return Object.entries(exports).flatMap(([subpath, entry]) => {
    const source = typeof entry === 'string' ? undefined : entry['@tessamp/source'];
    return source && subpath !== './internal'
      ? [{ specifier: name + subpath.slice(1), source: join(folder, source) }]
      : [];
  });
}

// Checks that a page's relative links lead to files, and to headings in them.
import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { root } from '../workspace.js';
import { readPage } from './pages.js';

/** One message for each broken link of the page at an absolute path. */
export function brokenLinks(path: string): string[] {
  return readPage(path).links.flatMap(({ url, line }) => {
    const target = new URL(url, pathToFileURL(path));
    if (target.protocol !== 'file:') return [];
    const [file, anchor] = [fileURLToPath(target), decodeURIComponent(target.hash.slice(1))];
    const where = `${relative(root, path)}:${line}: the link to ${url}`;
    if (!existsSync(file)) return [`${where} leads to no file.`];
    return anchor && file.endsWith('.md') && !readPage(file).anchors.has(anchor)
      ? [`${where} leads to no heading.`]
      : [];
  });
}

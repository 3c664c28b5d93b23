// Reads Markdown pages: their code blocks, links and anchors.
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import Slugger from 'github-slugger';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString } from 'mdast-util-to-string';
import { visit } from 'unist-util-visit';
import { root } from '../workspace.js';

const EXTENSIONS: Record<string, Block['extension']> = { ts: 'mts', typescript: 'mts', js: 'mjs', javascript: 'mjs' };

/** A block of TypeScript or JavaScript: a whole module. */
export interface Block {
  /** The page's path from the repository's root. */
  page: string;
  /** The line of its opening fence. */
  line: number;
  extension: 'mts' | 'mjs';
  /** Its code, after blank lines that give it the page's line numbers. */
  code: string;
  /** False if the fence says `no-run`. */
  runs: boolean;
}

/** What the checks need of one page. */
export interface Page {
  blocks: Block[];
  links: { url: string; line: number }[];
  anchors: Set<string>;
}

/** Parses the page at an absolute path. Anchors are named as GitHub names them. */
export function readPage(path: string): Page {
  const page: Page = { blocks: [], links: [], anchors: new Set() };
  const slugger = new Slugger();
  visit(fromMarkdown(readFileSync(path, 'utf8')), (node) => {
    const line = node.position!.start.line;
    if (node.type === 'heading') page.anchors.add(slugger.slug(toString(node)));
    if ('url' in node) page.links.push({ url: node.url, line });
    if (node.type !== 'code') return;
    const extension = EXTENSIONS[node.lang ?? ''];
    if (!extension) return;
    const code = '\n'.repeat(line) + node.value;
    page.blocks.push({ page: relative(root, path), line, extension, code, runs: node.meta !== 'no-run' });
  });
  return page;
}

// The page's few DOM helpers. Strings become text nodes, so nothing that a program or a driver says is read as markup.
import type { Device, Problem } from '../messages.js';

type Child = Node | string | false | undefined;

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function byId<E extends HTMLElement = HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

/** A block that may scroll, so a keyboard must be able to reach it. */
export function preformatted(text: string): HTMLPreElement {
  return element('pre', { tabIndex: 0 }, text);
}

export function badge({ kind }: Device): HTMLElement {
  return element('span', { className: kind === 'software driver' ? 'badge caution' : 'badge' }, kind);
}

export function problemBox({ title, message }: Problem, ...more: Child[]): HTMLElement {
  // An excerpt scrolls where prose wraps, so that its marker stays under the code.
  const parts = message
    .split(/^( {4}.*\n +\^+$\n?)/m)
    .map((text, k) => (k % 2 === 0 ? text : element('span', { className: 'excerpt', tabIndex: 0 }, text)));
  const body = element('pre', { tabIndex: 0 }, ...parts);
  return element('div', { className: 'problem' }, element('strong', {}, title), body, ...more);
}

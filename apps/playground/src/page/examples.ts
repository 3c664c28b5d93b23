// The examples, and the visitor's edits of them. Each is a whole program that the compiler checks with the rest.
/// <reference types="vite/client" />
const SOURCES = import.meta.glob<string>('../examples/*.ts', { query: '?raw', import: 'default', eager: true });

export const EXAMPLES: Readonly<Record<string, string>> = {
  mandelbrot: 'Mandelbrot set',
  voronoi: 'Tiles: Voronoi cells',
  race: 'Find the race',
  attractor: 'Atomics: an attractor',
  diffusion: 'Many launches: diffusion',
  warp: 'Textures: a warped floor',
  tracer: 'Structs and classes: a path tracer',
  zoom: 'Double precision: a deep zoom',
};

const edits = new Map<string, string>();
const keyOf = (id: string): string => `tessamp.playground.${id}`;

export function originalOf(id: string): string {
  return SOURCES[`../examples/${id}.ts`]!;
}

/** Storage may be full or forbidden. Edits then last as long as the page. */
function stored<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function draftOf(id: string): string {
  return edits.get(id) ?? stored((storage) => storage.getItem(keyOf(id))) ?? originalOf(id);
}

export function saveDraft(id: string, text: string): void {
  edits.set(id, text);
  stored((storage) => (text === originalOf(id) ? storage.removeItem(keyOf(id)) : storage.setItem(keyOf(id), text)));
}

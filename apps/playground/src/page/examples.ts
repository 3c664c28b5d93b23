// The examples. Each is a whole program that the compiler checks with the rest.
/// <reference types="vite/client" />
const SOURCES = import.meta.glob<string>('../examples/*.ts', { query: '?raw', import: 'default', eager: true });

export const EXAMPLES: Readonly<Record<string, string>> = {
  mandelbrot: 'Mandelbrot set',
  voronoi: 'Tiles: Voronoi cells',
  race: 'Find the race',
  attractor: 'Atomics: an attractor',
  diffusion: 'Many launches: diffusion',
  warp: 'Textures: a warped floor',
  tracer: 'Structs and vectors: a path tracer',
  zoom: 'Double precision: a deep zoom',
};

export function originalOf(id: string): string | undefined {
  return SOURCES[`../examples/${id}.ts`];
}

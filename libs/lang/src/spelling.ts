// Finds the name that a misspelt one was meant to be.

/** Letter case and underscores are no distance at all, so `tile_static` finds `tileStatic`. */
const plain = (name: string): string => name.replaceAll('_', '').toLowerCase();

/** 0 for the same letters, 1 for one slip or a swap of neighbours, and otherwise the length of the part that differs. */
function slips(a: string, b: string): number {
  while (a && a[0] === b[0]) [a, b] = [a.slice(1), b.slice(1)];
  while (a && a.at(-1) === b.at(-1)) [a, b] = [a.slice(0, -1), b.slice(0, -1)];
  return a.length === 2 && b === a[1]! + a[0]! ? 1 : Math.max(a.length, b.length);
}

/** The first of the nearest candidates, if any is near. Short names are all alike, so they are allowed fewer slips. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = plain(name);
  let nearest: string | undefined;
  let least = wanted.length < 3 ? 1 : wanted.length < 8 ? 2 : 3;
  for (const candidate of candidates) {
    const distance = candidate === name ? Infinity : slips(wanted, plain(candidate));
    if (distance < least) [nearest, least] = [candidate, distance];
  }
  return nearest;
}

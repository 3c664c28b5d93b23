// Weighted minimax polynomials, by Remez's exchange on a grid. Only IEEE arithmetic touches the numbers, so every
// engine gives the same coefficients.

/** One point of the grid: the polynomial should be `value` at `at`, and an error there counts `weight` times. */
export interface Point {
  readonly at: number;
  readonly value: number;
  readonly weight: number;
}

export interface Fit {
  /** From the constant term up. */
  readonly coefficients: number[];
  /** The largest weighted error on the grid. */
  readonly error: number;
}

/** Gauss-Jordan elimination. Each row ends in its right-hand side. */
function solve(rows: number[][]): number[] {
  for (let column = 0; column < rows.length; column++) {
    rows.push(...rows.splice(column).sort((a, b) => Math.abs(b[column]!) - Math.abs(a[column]!)));
    const pivot = rows[column]!.map((entry, _, row) => entry / row[column]!);
    rows = rows.map((row, r) => (r === column ? pivot : row.map((entry, c) => entry - row[column]! * pivot[c]!)));
  }
  return rows.map((row) => row.at(-1)!);
}

export function minimax(grid: readonly Point[], terms: number): Fit {
  const reference = Array.from({ length: terms + 1 }, (_, k) => Math.floor(((k + 0.5) * grid.length) / (terms + 1)));
  for (let round = 0; round < 1000; round++) {
    const rows = reference.map((position, k) => {
      const { at, value, weight } = grid[position]!;
      const powers = [1];
      while (powers.length < terms) powers.push(powers.at(-1)! * at);
      return [...powers, (k % 2 ? -1 : 1) / weight, value];
    });
    const coefficients = solve(rows);
    const level = Math.abs(coefficients.pop()!);
    const errors = grid.map(
      ({ at, value, weight }) => weight * (coefficients.reduceRight((sum, term) => sum * at + term) - value),
    );
    const error = Math.max(...errors.map(Math.abs));
    if (error < level * 1.001) return { coefficients, error };

    // The worst point replaces a neighbour of its sign, so that the signs still alternate.
    const worst = errors.findIndex((one) => Math.abs(one) === error);
    const next = reference.filter((position) => position < worst).length;
    const twin = [next - 1, next].find((k) => errors[reference[k] ?? -1]! * errors[worst]! > 0);
    reference.splice(twin ?? (next === 0 ? terms : 0), 1);
    reference.push(worst);
    reference.sort((a, b) => a - b);
  }
  throw new Error(`The fit with ${terms} terms did not converge.`);
}

/** Ends the program with one line, in the place of a stack trace, if a file cannot be used. */
export function attempt<T>(problem: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    console.error(`${problem}: ${(error as Error).message}`);
    process.exit(1);
  }
}

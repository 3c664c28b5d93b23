interface Deno {
  readonly permissions: { querySync(request: { name: 'env'; variable: string }): { readonly state: string } };
}

/** An environment variable, trimmed. Deno stops to ask before one is read, so there it counts only if that is allowed. */
export function environmentVariable(variable: string): string | undefined {
  const { Deno: deno, process } = globalThis as { Deno?: Deno; process?: { env?: Record<string, string | undefined> } };
  if (deno && deno.permissions.querySync({ name: 'env', variable }).state !== 'granted') return undefined;
  return process?.env?.[variable]?.trim();
}

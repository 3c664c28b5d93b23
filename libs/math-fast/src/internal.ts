export const javascriptMath32: Readonly<Record<string, unknown>> = {};

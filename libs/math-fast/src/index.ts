export const fastMath: Readonly<Record<string, unknown>> = /*#__PURE__*/ Object.freeze({});

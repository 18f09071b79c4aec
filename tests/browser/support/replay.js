// Plays recorded tool calls.

/** Calls tools, with the real session token wherever a recording says "TOKEN". */
export function replayer(tab) {
  let token = "TOKEN";
  return async (name, input) => {
    const result = await tab.call(name, JSON.parse(JSON.stringify(input).replaceAll('"TOKEN"', `"${token}"`)));
    token = result.sessionToken ?? token;
    return JSON.parse(JSON.stringify(result).replaceAll(token, "TOKEN"));
  };
}

const MATCHERS = {
  $pattern: (pattern, value) => new RegExp(pattern).test(value),
  $contains: (part, value) => Boolean(value?.includes(part)),
  $gt: (bound, value) => value > bound,
  $gte: (bound, value) => value >= bound,
  $lt: (bound, value) => value < bound,
  $lte: (bound, value) => value <= bound,
  $type: (type, value) => (Array.isArray(value) ? "array" : typeof value) === type,
  $any: (_, value) => value !== undefined,
};

/** As in webmcp-evals: objects match by subset, and arrays exactly. */
export function matches(expected, value) {
  if (Array.isArray(expected)) return value?.length === expected.length && expected.every((item, index) => matches(item, value[index]));
  if (expected === null || typeof expected !== "object") return expected === value;
  return Object.entries(expected).every(([key, part]) => (MATCHERS[key] ? MATCHERS[key](part, value) : matches(part, value?.[key])));
}

// Chance that is the same in every run.

export function seeded(seed) {
  const below = (count) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  return { below, oneOf: (list) => list[below(list.length)] };
}

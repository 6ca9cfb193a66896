/** A seeded generator of whole numbers below a bound. */
export function randomFrom(seed) {
  let state = seed * 7919;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

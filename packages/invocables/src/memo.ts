/** Computes once for each object, and forgets with it. A note that was not edited stays the same object. */
export function memoised<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key: Key): Value => {
    const known = values.get(key);
    if (known !== undefined || values.has(key)) return known as Value;
    const value = compute(key);
    values.set(key, value);
    return value;
  };
}

export function memoisedPair<Key extends object, Value>(compute: (a: Key, b: Key) => Value): (a: Key, b: Key) => Value {
  const against = memoised((a: Key) => memoised((b: Key) => compute(a, b)));
  return (a: Key, b: Key): Value => against(a)(b);
}

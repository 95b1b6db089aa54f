/**
 * Notes the contents of every object that `root` reaches, and returns what puts them all back. Each keeps its
 * identity, so closures stay good. State that lives only in a closure, a `#field` or a WeakMap is not put back.
 */
export function markForRollback(root: object, constants: readonly object[]): () => void {
  const seen = new Set<object>(constants);
  const unvisited: object[] = [];
  const undos: (() => void)[] = [];
  const reach = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || seen.has(value) || ArrayBuffer.isView(value)) return;
    seen.add(value);
    unvisited.push(value);
  };
  reach(root);
  for (let next = unvisited.pop(); next; next = unvisited.pop()) undos.push(mark(next, reach));
  return () => {
    for (const undo of undos) undo();
  };
}

function mark(node: object, reach: (value: unknown) => void): () => void {
  if (Array.isArray(node)) {
    const items = node.slice();
    items.forEach(reach);
    return () => {
      node.length = items.length;
      for (let index = 0; index < items.length; index++) node[index] = items[index];
    };
  }
  if (node instanceof Map) {
    const entries = [...node];
    entries.flat().forEach(reach);
    return () => {
      node.clear();
      for (const [key, value] of entries) node.set(key, value);
    };
  }
  if (node instanceof Set) {
    const members = [...node];
    members.forEach(reach);
    return () => {
      node.clear();
      for (const member of members) node.add(member);
    };
  }
  const fields = node as Record<string, unknown>;
  const before = { ...fields };
  for (const key in before) reach(before[key]);
  return () => {
    for (const key in fields) if (!(key in before)) delete fields[key];
    for (const key in before) if (fields[key] !== before[key]) fields[key] = before[key];
  };
}

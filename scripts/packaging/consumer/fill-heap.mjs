import { Engine } from "onelane/engine";

const session = new Engine().session();
try {
  // This is over a gigabyte, in values small enough to live on the heap.
  for (let i = 0; i < 10_000_000; i++) session.call("SET", `key:${i}`, String(i).padEnd(100, "x"));
} catch (error) {
  console.log(error.code);
}
console.log(session.call("FLUSHALL"));

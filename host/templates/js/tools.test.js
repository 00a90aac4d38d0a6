import assert from "node:assert/strict";
import { test } from "node:test";
import { install } from "./enclos/testing.js";
import { count_words, order_status } from "./tools.js";

test("counts words", () => {
  install({ files: { "note.txt": "one two\nthree\n" } });
  assert.equal(count_words.run({ path: "note.txt" }), 3);
});

test("finds an order", () => {
  const shop = (_sql, [id]) => (id === 1 ? [{ statut: "livrée", total: 49.9 }] : []);
  install({ databases: { shop } });
  assert.deepEqual(order_status.run({ id: 1 }), { status: "livrée", total: 49.9 });
  assert.throws(() => order_status.run({ id: 2 }), /no order 2/);
});

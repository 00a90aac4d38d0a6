import sqlite3
import tempfile
import unittest
from pathlib import Path

from enclos import ToolError, testing
from tools import count_words, order_status


class ToolsTest(unittest.TestCase):
    def test_counts_words(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "note.txt").write_text("one two\nthree\n")
            testing.install(mounts=[folder])
            self.assertEqual(count_words("note.txt"), 3)

    def test_finds_an_order(self) -> None:
        shop = sqlite3.connect(":memory:")
        self.addCleanup(shop.close)
        shop.execute("create table commandes (id, statut, total)")
        shop.execute("insert into commandes values (1, 'livrée', 49.9)")
        testing.install(databases={"shop": shop})
        self.assertEqual(order_status(1), {"status": "livrée", "total": 49.9})
        with self.assertRaisesRegex(ToolError, "no order 2"):
            order_status(2)

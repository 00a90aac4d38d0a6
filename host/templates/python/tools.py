"""The plugin's tools."""

from typing import Annotated, TypedDict

from enclos import ToolError, query, read_text, tool


@tool(needs=["read"])
def count_words(path: Annotated[str, "The file to read."]) -> int:
    """Count the words in a text file."""
    return len(read_text(path).split())


class Order(TypedDict):
    status: str
    total: float


@tool(needs=["database"])
def order_status(id: Annotated[int, "The order's number."]) -> Order:
    """Give the status and the total of one of the demo shop's orders."""
    rows = query("select statut, total from commandes where id = $1", [id])
    if not rows:
        raise ToolError(f"there is no order {id}")
    return Order(status=rows[0]["statut"], total=rows[0]["total"])

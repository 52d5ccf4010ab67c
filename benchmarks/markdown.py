"""Printing a Markdown table, a row as soon as it is known."""


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    """Begin a table, apart from whatever came before."""
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))

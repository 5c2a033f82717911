"""Let a chapter run to its end where PyTorch is not installed."""

from importlib.util import find_spec


def has_torch(skipping: str) -> bool:
    """Whether PyTorch is installed. If it is not, say what is being skipped."""
    if find_spec("torch") is not None:
        return True
    print(
        f"Skipped {skipping}, which needs PyTorch.\n"
        "To see it, run `%pip install torch` in a new cell, and run this again."
    )
    return False

"""Where the tests find the checkout, the stored formats and the public corpora."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STORED = ROOT / "tests" / "data"
SHARED = ROOT.parent / "shared"

"""The code scanners that come with prgate. Where two report the same flaw, the first is shown."""

from rules.secops.weakness import Weakness
from scanners.blobs import BlobScanner
from scanners.sast.ruff import Ruff
from scanners.sast.syntax import SyntaxRules
from scanners.sast.zizmor import Zizmor

SCANNERS: tuple[BlobScanner[Weakness], ...] = (
    Ruff(),
    Zizmor(),
    SyntaxRules(),
)

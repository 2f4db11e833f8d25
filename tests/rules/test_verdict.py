import re

from rules.verdict import Coverage, Finding, Gate, MatrixRow, MatrixTest, Severity, Verdict, finding_id, masked


def test_an_id_is_16_hex_digits_and_tells_its_parts_apart():
    ids = {finding_id("r", "a", "bc"), finding_id("r", "ab", "c"), finding_id("r", "a", "b", "c")}
    ids.add(finding_id("r", "a", "bc", key=b"key"))
    assert len(ids) == 4
    assert all(re.fullmatch("[0-9a-f]{16}", each) for each in ids)


def test_masking_reaches_every_text_and_keeps_ids_and_kinds():
    finding = Finding("hush", "rule", Severity.BLOCK, "hush", "hush", "hush", 1, "hush", "hush")
    row = MatrixRow("BR-1", "hush", Coverage.COVERED, (MatrixTest("hush", "passed", model_reason="hush"),))
    verdict = Verdict(Gate.QA, (finding,), "hush", remarks=("hush",), matrix=(row,), log="hush", failed_tests=("hush",))
    quiet = masked(verdict, lambda text: text.replace("hush", "***"))
    assert repr(quiet).count("hush") == 1
    assert (quiet.gate, quiet.findings[0].id, quiet.findings[0].severity) == (Gate.QA, "hush", Severity.BLOCK)

"""Reads JUnit XML, in the dialects that test runners write."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from rules.qa.run import CaseResult, Result
from scanners.suite.settings import MEGABYTE

MAX_REPORT_MB = 64
"""For all the reports of one run, as are the other limits."""
_MAX_CASES = 500_000
_MAX_ELEMENTS = 2_000_000
_MAX_DEPTH = 100
_SUITES = ("testsuite", "testsuites")
_FAILURES = ("failure", "error")
_RETRIED = ("flakyFailure", "flakyError")
_PASSED = ("", "run", "passed", "pass", "success", "successful", "ok", "completed", "flaky")
_FAILED = ("failed", "fail", "failure", "error", "errored", "broken")


class InvalidReportError(Exception):
    pass


class OtherXmlError(InvalidReportError):
    """XML of another kind."""


class Reports:
    """The reports of one run. The code under test wrote them and the worker reads them, so every size has a limit."""

    def __init__(self) -> None:
        self.cases: list[CaseResult] = []
        self.bytes_left = MAX_REPORT_MB * MEGABYTE
        self._name_characters = self._elements = 0

    def add(self, report: bytes) -> None:
        if len(report) > self.bytes_left:
            raise InvalidReportError(f"takes the reports over {MAX_REPORT_MB} MB")
        self._tree, self._parents = TreeBuilder(), list[Element]()
        self._counts_failure = self._names_failure = False
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._tree.data
        parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
        try:
            parser.Parse(report.lstrip(), True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InvalidReportError(f"is not well-formed XML ({error})") from None
        self.bytes_left -= len(report)
        if self._counts_failure and not self._names_failure:
            self._keep(CaseResult("suite", result="failed", message="The report counts a failure, but names none."))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self._parents and tag not in _SUITES:
            raise OtherXmlError("is not JUnit XML: it does not open with `<testsuites>` or `<testsuite>`")
        self._elements += 1
        if len(self._parents) >= _MAX_DEPTH or self._elements > _MAX_ELEMENTS:
            raise InvalidReportError(f"has over {_MAX_ELEMENTS:,} elements, or nests them over {_MAX_DEPTH} deep")
        self._parents.append(self._tree.start(tag, attributes))

    def _end(self, _: str) -> None:
        element = self._tree.end(self._parents.pop().tag)
        self._names_failure |= element.tag in (*_FAILURES, *_RETRIED)
        if element.tag == "testcase":
            self._keep(_case(element, self._parents))
            element.clear()
        elif element.tag in _FAILURES and (suite := self._parents[-1]).tag in _SUITES:
            self._keep(CaseResult(suite.get("name") or "suite", result="failed", message=_message(element)))
        elif element.tag in _SUITES:
            counts = (element.get(name, "").strip().lstrip("0") for name in ("failures", "errors"))
            self._counts_failure |= any(count.isdigit() for count in counts)

    def _keep(self, case: CaseResult) -> None:
        # Cases inherit names from their suite, so these can add up to far more than the file's size.
        self._name_characters += len(case.name) + len(case.classname) + len(case.file or "")
        if len(self.cases) >= _MAX_CASES or self._name_characters > MAX_REPORT_MB * MEGABYTE:
            raise InvalidReportError(f"takes the reports over {_MAX_CASES:,} tests, or {MAX_REPORT_MB} MB of names")
        self._names_failure |= case.result == "failed"
        self.cases.append(case)


def _refuse_declaration(*_: object) -> None:
    raise InvalidReportError("declares entities or attributes, which no report needs")


def _case(element: Element, parents: list[Element]) -> CaseResult:
    result, message = _result(element)
    places = (each.get("file") or each.get("filepath") for each in (element, *reversed(parents)))
    classname = element.get("classname", parents[-1].get("name", ""))
    return CaseResult(
        element.get("name", "").strip(), classname.strip(), next(filter(None, places), None), result, message
    )


def _result(case: Element) -> tuple[Result, str]:
    failures = [child for child in case if child.tag in _FAILURES]
    skipped = case.find("skipped")
    # Node's runner reports a test that is marked `todo`, and fails as expected, as both.
    if failures and (skipped is None or skipped.get("type") != "todo"):
        return "failed", "\n".join(map(_message, failures))
    states = [case.get(name, "").strip().lower() for name in ("status", "result")]
    if any(state in _FAILED for state in states):
        return "failed", ""
    # An unknown state, such as `notrun`, `disabled` or `pending`, must not count as a pass.
    return "skipped" if skipped is not None or any(state not in _PASSED for state in states) else "passed", ""


def _message(failure: Element) -> str:
    summary, detail = failure.get("message", "").strip(), (failure.text or "").strip()
    return detail if detail.startswith(summary) else f"{summary}\n{detail}".strip()

"""Reads JUnit XML, in the dialects that test runners write."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from rules.qa.run import CaseResult, Result

MAX_REPORT_MB = 64
"""For all the reports of one run."""
_MAX_DEPTH = 100
_MAX_ELEMENTS = 2_000_000
_FAILURES = ("failure", "error")
_PASSED = ("", "run", "passed", "pass", "success", "successful", "ok", "completed", "flaky")
_FAILED = ("failed", "fail", "failure", "error", "errored", "broken")


class InvalidReportError(Exception):
    pass


class OtherXmlError(InvalidReportError):
    """XML of another kind."""


def read_junit(report: bytes) -> tuple[CaseResult, ...]:
    try:
        return tuple(_cases(report.lstrip()))
    except (ParseError, LookupError, ValueError) as error:
        raise InvalidReportError(f"is not well-formed XML ({error})") from None


def _cases(report: bytes) -> Iterator[CaseResult]:
    declared, explained = False, False
    for element, parents in _elements(report):
        if element.tag == "testcase":
            yield (case := _case(element, parents))
            explained |= case.result == "failed" or any(
                child.tag in (*_FAILURES, "flakyFailure", "flakyError") for child in element
            )
            element.clear()
        elif element.tag in _FAILURES and parents[-1].tag in ("testsuite", "testsuites"):
            explained = True
            yield CaseResult(parents[-1].get("name") or "suite", result="failed", message=_message(element))
        elif element.tag in ("testsuite", "testsuites"):
            declared |= any(element.get(count, "").strip().lstrip("0").isdigit() for count in ("failures", "errors"))
    if declared and not explained:
        yield CaseResult("suite", result="failed", message="The report counts a failure, but names no failed test.")


def _elements(report: bytes) -> Iterator[tuple[Element, list[Element]]]:
    """Each element once it is complete, with those around it, and without its namespace."""
    parents: list[Element] = []
    for count, (event, element) in enumerate(iterparse(io.BytesIO(report), ("start", "end"))):
        if event == "end":
            yield parents.pop(), parents
            continue
        element.tag = element.tag.rpartition("}")[2]
        if not parents and element.tag not in ("testsuite", "testsuites"):
            raise OtherXmlError(f"is not JUnit XML: it opens with `<{element.tag[:40]}>`, not `<testsuites>`")
        if len(parents) >= _MAX_DEPTH or count > 2 * _MAX_ELEMENTS:
            raise InvalidReportError(f"has over {_MAX_ELEMENTS:,} elements, or nests them over {_MAX_DEPTH} deep")
        parents.append(element)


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

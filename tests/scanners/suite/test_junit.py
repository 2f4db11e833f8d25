from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.qa.run import CaseResult, SuiteRun
from scanners.suite.flakes import after_rerun
from scanners.suite.junit import InvalidReportError, Reports
from tests.suites import RESULTS


def read_junit(report):
    reports = Reports()
    reports.add(report)
    return tuple(reports.cases)


def read(cases, suite=""):
    return read_junit(f"<testsuites><testsuite {suite}>{cases}</testsuite></testsuites>".encode())


@pytest.mark.parametrize(
    ("attributes", "inside", "result"),
    [
        ("", "<system-out>failure</system-out>", "passed"),
        ('status="run" result="completed"', "", "passed"),
        ("", "<flakyFailure/>", "passed"),
        ("", "<error/>", "failed"),
        ("", "<skipped/><failure/>", "failed"),
        ('status="FAILED"', "", "failed"),
        ("", '<skipped type="pytest.xfail"/>', "skipped"),
        ("", '<skipped type="todo"/><failure/>', "skipped"),
        ('status="notrun"', "", "skipped"),
        ('status="disabled"', "", "skipped"),
        ('status="run" result="suppressed"', "", "skipped"),
    ],
)
def test_only_a_test_that_ran_and_passed_is_passed(attributes, inside, result):
    assert [case.result for case in read(f'<testcase name="a" {attributes}>{inside}</testcase>')] == [result]


def test_a_failure_outside_any_test_is_a_failure():
    [case] = read('<error message="cannot import"/>', 'name="cart"')
    assert (case.name, case.result, case.message) == ("cart", "failed", "cannot import")
    assert [case.result for case in read('<testcase name="a"/>', 'errors="1"')] == ["passed", "failed"]
    assert [case.result for case in read('<testcase name="a"/>', 'errors="0" failures=""')] == ["passed"]


def test_a_test_takes_what_it_lacks_from_the_suites_around_it():
    nested = '<testsuite name="refunds"><testcase name="a"/></testsuite>'
    assert read(nested, 'file="cart.js" xmlns="urn:junit"') == (CaseResult("a", "refunds", "cart.js"),)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1251"])
def test_any_declared_encoding_reads_the_same(encoding):
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n<testsuite><testcase name="возврат"/>'
    assert read_junit(f"{text}</testsuite>".encode(encoding)) == (CaseResult("возврат"),)


@pytest.mark.parametrize(
    "report",
    [
        "",
        '<testsuite><testcase name="cut off"/>',
        "<coverage/>",
        "<testsuite>" * 200 + "</testsuite>" * 200,
        '<?xml version="1.0" encoding="none"?><testsuite/>',
        '<!DOCTYPE a [<!ENTITY e SYSTEM "canary">]><testsuite>&e;</testsuite>',
        '<!DOCTYPE a [<!ATTLIST testcase name CDATA "repeated">]><testsuite><testcase/></testsuite>',
    ],
)
def test_what_is_no_report_is_refused(report):
    with pytest.raises(InvalidReportError):
        read_junit(report.encode())


def test_a_small_report_cannot_swell_through_inherited_names():
    with pytest.raises(InvalidReportError, match="of names"):
        read("<testcase/>" * 1000, f'name="{"x" * 100_000}"')


@given(st.lists(st.tuples(st.text("a<&\"'я[]:", min_size=1), st.sampled_from(list(RESULTS)))))
def test_every_case_is_read_back(cases):
    written = "".join(f"<testcase name={quoteattr(name)}>{RESULTS[result]}</testcase>" for name, result in cases)
    assert [(case.name, case.result) for case in read(written)] == cases


RUNS = st.lists(st.builds(CaseResult, st.sampled_from("abc"), result=st.sampled_from(list(RESULTS)))).map(
    lambda cases: SuiteRun(int(any(case.result == "failed" for case in cases)), tuple(cases))
)


@given(RUNS, RUNS)
def test_two_runs_are_clean_only_if_every_failure_then_passed(first, second):
    def count(run, name, *results):
        return sum(case.name == name and case.result in results for case in run.cases)

    passed_later = all(
        count(second, case.name, "passed") >= count(first, case.name, "passed", "failed") for case in first.failed
    )
    assert after_rerun(first, second).clean == (second.clean and passed_later)

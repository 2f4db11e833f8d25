"""The tool loop, with a scripted model and with a local endpoint."""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from rules.qa.run import CaseResult
from rules.qa.trace import Trace
from rules.verdict import Coverage, Outcome
from scanners.matching.model import Matcher
from scanners.matching.model.catalogue import Catalogue
from tests.qa_shop import Shop, report, seen, unmasked

TESTS = """
    def test_large():
        assert refund(600, pin="hidden-pin").needs_manager

    def test_waits():
        assert refund(600).waits

    def test_empty():
        refund(600)
"""
RUN = report("test_refund::test_large", "test_refund::test_empty", skipped=["test_refund::test_waits"])
LARGE = "test_refund.py::test_large"


class DictMemo(dict):
    put = dict.__setitem__


def verdict_call(*tests, rule="BR-4", outcome="approved"):
    matches = [{"rule": rule, "tests": list(tests), "reason": "It refunds 600."}] if tests else []
    return "emit_qa_verdict", {"outcome": outcome, "matches": matches}


def scripted(*steps, heard=None, **budget):
    """Takes the steps in turn, and then repeats the last."""

    async def answer(messages, info):
        if heard is not None:
            heard[:] = messages
        step = steps[min(len(messages) // 2, len(steps) - 1)]
        if step == "hang":
            await asyncio.sleep(60)
        return ModelResponse([TextPart(step) if isinstance(step, str) else ToolCallPart(*step)])

    return Matcher(FunctionModel(answer, model_name="scripted"), budget.pop("memo", DictMemo()), **budget)


def new_rule(work_tree, **qa):
    return Shop(work_tree, {"test_refund.py": TESTS}, **qa).push({"docs/rules.md": "- BR-4: Over 500, hidden-pin.\n"})


@pytest.fixture
def shop(work_tree):
    return new_rule(work_tree)


def test_a_match_is_labelled_and_signed_off_and_the_model_sees_no_secret(shop):
    heard = []
    steps = [("list_tests", {}), ("search_tests", {"words": "manager"}), ("read_test", {"name": LARGE})]
    matcher = scripted(*steps, verdict_call(LARGE), heard=heard)
    verdict = shop.judge(RUN, RUN, matcher=matcher, mask=lambda text: text.replace("hidden-pin", "***"))
    (row,) = verdict.matrix
    assert (seen(verdict), row.coverage) == ({"model-matches": "signoff"}, Coverage.COVERED)
    assert row.tests[0].model_reason == "It refunds 600."
    assert "needs_manager" in str(heard)
    assert "hidden-pin" not in str(heard)


def test_a_trusted_model_needs_no_sign_off(work_tree):
    assert seen(new_rule(work_tree, trust_model=True).judge(RUN, RUN, matcher=scripted(verdict_call(LARGE)))) == {}


@pytest.mark.parametrize(
    "lie",
    [
        verdict_call("test_refund.py::test_invented"),
        verdict_call("test_refund.py::test_waits"),
        verdict_call("test_refund.py::test_empty", outcome="changes_requested"),
        verdict_call(LARGE, "test_refund.py::test_waits"),
        verdict_call(LARGE, rule="BR-5"),
        verdict_call(),
        ("run_shell", {"command": "true"}),
        "Approved, all is covered.",
    ],
)
def test_a_lie_is_refused_and_to_persist_in_it_is_an_error(shop, lie):
    assert "emit_qa_verdict" in shop.judge(RUN, RUN, matcher=scripted(lie)).error
    corrected = scripted(lie, verdict_call(outcome="changes_requested"))
    assert seen(shop.judge(RUN, RUN, matcher=corrected)) == {"rule-without-test": "block"}


def test_no_match_stands_unless_the_suite_exited_0(shop):
    heard = []
    verdict = shop.judge(
        report("test_refund::test_large", exit_code=3), matcher=scripted(verdict_call(LARGE), heard=heard)
    )
    assert (heard, verdict.matrix[0].coverage) == ([], Coverage.UNCOVERED)
    assert "exit 0" in Catalogue([Trace(None, (CaseResult("a"),))], unmasked, clean=False).refusal(["a"])


@pytest.mark.parametrize(
    ("step", "budget", "cause"),
    [
        (("list_tests", {}), {"steps": 4}, "4 steps"),
        (("list_tests", {}), {"tokens": 200}, "200 tokens"),
        ("hang", {"seconds": 0.05}, "0.05 seconds"),
    ],
)
def test_a_model_that_loops_or_hangs_is_an_error(shop, step, budget, cause):
    verdict = shop.judge(RUN, RUN, matcher=scripted(step, **budget))
    assert verdict.outcome() is Outcome.ERROR
    assert cause in verdict.error


@pytest.mark.parametrize("order", [1, -1])
def test_a_second_run_cannot_flip_an_answer(shop, order):
    memo, calls = DictMemo(), [verdict_call(LARGE), verdict_call(outcome="changes_requested")][::order]
    first, second = (shop.judge(RUN, RUN, matcher=scripted(call, memo=memo)) for call in calls)
    assert first == second


def test_an_edited_test_is_asked_about_and_signed_off_again(shop):
    matcher = scripted(verdict_call(LARGE))
    (first,) = shop.judge(RUN, RUN, matcher=matcher).findings
    (second,) = shop.push({"test_refund.py": TESTS.replace("600,", "6,")}).judge(RUN, RUN, matcher=matcher).findings
    assert (first.id != second.id, len(matcher.memo)) == (True, 2)


def test_a_missing_extra_is_named(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "scanners.matching.model.loop", None)
    assert "`llm` extra" in shop.judge(RUN, RUN, matcher=Matcher("any", DictMemo())).error


@pytest.fixture
def endpoint():
    """Speaks OpenAI's chat protocol: reads a test, and then names it."""
    requests = []

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            name, arguments = ("read_test", {"name": LARGE}) if len(requests) == 1 else verdict_call(LARGE)
            call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            choice = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [call]}}
            reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
            reply["usage"] = {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10}
            refused = self.headers["Authorization"] == "Bearer wrong-key"
            self.send_response(401 if refused else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"error": "wrong-key is wrong"} if refused else reply).encode())

    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


def test_over_http(shop, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-host")
    url, requests = endpoint
    verdict = shop.judge(RUN, RUN, matcher=Matcher("local:8b", DictMemo(), base_url=url))
    assert (verdict.error, seen(verdict)) == (None, {"model-matches": "signoff"})
    path, authorization, body = requests[-1]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", "Bearer none", "local:8b")
    tools = {tool["function"]["name"] for tool in body["tools"]}
    assert tools == {"list_tests", "search_tests", "read_test", "emit_qa_verdict"}
    assert "needs_manager" in body["messages"][-1]["content"]


def test_a_refused_key_is_an_error_that_does_not_show_it(shop, endpoint):
    verdict = shop.judge(RUN, RUN, matcher=Matcher("local", DictMemo(), base_url=endpoint[0], api_key="wrong-key"))
    assert ("HTTP 401" in verdict.error, "wrong-key" in verdict.error, verdict.retry) == (True, False, False)

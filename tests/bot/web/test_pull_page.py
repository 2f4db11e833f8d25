import re
import time

import pytest

from rules.events import ForkAllowed, Moved, Rechecked, Retitled, SecretsSeen, Unblocked, Waived
from rules.verdict import ChecklistItem, Coverage, Gate, MatrixRow, MatrixTest, Severity, Verdict, Waiting
from tests.reviews import FORMAT, HEAD, QA, SECOPS, finding, rejection

MARKUP = '"><x-markup a=`<x-markup>`>'
ROTATE = finding("Rotate the key.", Severity.SIGNOFF)


def words(page):
    return " ".join(re.sub("<[^>]+>", "", page.text).split())


def test_the_timeline_tells_the_story_with_confirmations_as_such(site):
    history = (FORMAT, rejection(), FORMAT, QA, rejection(Gate.SECOPS), FORMAT, QA, Verdict(Gate.SECOPS, (ROTATE,)))
    path = site.pull(site.repository(), *history, Waived((ROTATE.id,), "lead", "Rotated."), Moved("merged", HEAD))
    timeline = site.browser("dev").get(f"{path}.json").json["timeline"]
    assert [entry["sentence"].replace(f"`{HEAD[:7]}`", "HEAD") for entry in timeline] == [
        "The pull request was opened at HEAD.",
        "The format gate approved HEAD.",
        "The QA gate asked for 1 change to HEAD. That used a correction.",
        "The format gate confirmed its approval for HEAD.",
        "The QA gate approved HEAD.",
        "The SecOps gate asked for 1 change to HEAD. That used a correction.",
        "The format gate confirmed its approval for HEAD.",
        "The QA gate confirmed its approval for HEAD.",
        "The SecOps gate approved HEAD, with 1 sign-off for a person.",
        "lead waived 1 finding.",
        "It was merged.",
    ]
    assert [entry["kind"] for entry in timeline].count("confirmed") == 3


@pytest.mark.parametrize(
    ("history", "sentence", "state"),
    [
        ([Moved("pushed", HEAD)], "HEAD was pushed.", None),
        ([Moved("retargeted", HEAD)], "The target branch was changed.", None),
        ([Moved("readied", HEAD)], "It was marked ready for review.", None),
        ([Moved("drafted", HEAD)], "It was turned into a draft.", None),
        ([Moved("closed", HEAD)], "It was closed.", None),
        ([Moved("reopened", HEAD)], "It was reopened at HEAD.", None),
        ([SecretsSeen((), "1", HEAD)], "An early scan of HEAD found no secret.", None),
        ([SecretsSeen((ROTATE,), "1", HEAD)], "An early scan of HEAD found 1 secret to rotate.", "rejected"),
        ([Unblocked("a&b")], "a&b unblocked the pull request.", None),
        ([Rechecked("lead")], "lead asked for a recheck.", None),
        ([ForkAllowed(HEAD, "lead")], "lead let the tests run on HEAD.", None),
        ([Retitled("fix: a", "lead")], "lead changed the title.", None),
        ([Verdict(Gate.FORMAT, error="No git.")], "The format gate could not judge HEAD.", "error"),
        ([rejection(Gate.FORMAT)], "The format gate asked for 1 change to HEAD.", "rejected"),
        (
            [FORMAT, rejection()],
            "The QA gate asked for 1 change to HEAD. No correction was left, so the pull request was blocked.",
            "blocked",
        ),
    ],
)
def test_each_event_has_its_sentence(site, history, sentence, state):
    path = site.pull(site.repository(), *history, corrections=0)
    last = site.browser("dev").get(f"{path}.json").json["timeline"][-1]
    assert (last["sentence"].replace(f"`{HEAD[:7]}`", "HEAD"), last["state"]) == (sentence, state)


@pytest.mark.parametrize(
    ("history", "fields", "headline"),
    [
        ((), {}, "The format gate is running."),
        ((FORMAT,), {"waiting": Waiting("Running the tests.")}, "The QA gate is running. Running the tests."),
        ((FORMAT,), {"waiting": Waiting("A fork.", True)}, "The QA gate needs a person. A fork."),
        ((FORMAT, rejection()), {}, "The QA gate asks for changes. Push the fix to work, and the gates run again."),
        ((FORMAT, rejection()), {"corrections": 0}, "Blocked: the QA gate has no corrections left."),
        ((FORMAT, Verdict(Gate.QA, error="No sandbox.")), {}, "The QA gate could not judge."),
        ((FORMAT, QA, Verdict(Gate.SECOPS, (ROTATE,))), {}, "All three gates approve, with 1 sign-off open."),
        ((FORMAT, QA, SECOPS), {}, "All three gates approve. It is ready"),
        ((FORMAT, QA, SECOPS), {"draft": True}, "It is still a draft."),
        ((FORMAT, rejection()), {"terms": {"observe": True}}, "nothing here holds up a merge."),
        ((FORMAT,), {"state": "closed"}, "This pull request is closed."),
    ],
)
def test_the_page_says_where_it_stands(site, history, fields, headline):
    path = site.pull(site.repository(private=False), *history, **fields)
    assert headline in words(site.browser().get(path))
    assert site.browser("dev").get(f"/pulls?status={fields.get('state', 'open')}").text.count(path) == 1


def test_a_finding_shows_its_id_and_links_to_its_place(site):
    repository, found = site.repository(), finding(path="docs/a b#c.md", line=7)
    page = site.browser("dev").get(site.pull(repository, FORMAT, rejection(Gate.QA, found)))
    assert found.id in page.text
    assert f'href="{repository.html_url}/blob/{HEAD}/docs/a%20b%23c.md#L7">docs/a b#c.md:7<' in page.text


def test_every_text_that_others_wrote_stays_text(site):
    found = finding(MARKUP, Severity.SIGNOFF, **dict.fromkeys(("rule", "fix", "path", "excerpt", "suggestion"), MARKUP))
    row = MatrixRow(MARKUP, MARKUP, Coverage.FAILING, (MatrixTest(MARKUP, MARKUP, MARKUP, 1, MARKUP),), MARKUP, 1)
    qa = Verdict(
        Gate.QA,
        (found,),
        remarks=(MARKUP,),
        matrix=(row,),
        checklist=(ChecklistItem(MARKUP, MARKUP, True),),
        log=MARKUP,
    )
    people = (Retitled(MARKUP, MARKUP), Unblocked(MARKUP, MARKUP), ForkAllowed(HEAD, MARKUP, MARKUP), Rechecked(MARKUP))
    history = (*people, FORMAT, qa, Verdict(Gate.SECOPS, error=MARKUP), SecretsSeen((found,), "1", HEAD))
    path = site.pull(site.repository(dev="admin"), *history, title=MARKUP + "\u202e", author=MARKUP)
    for address in (path, "/pulls", "/overview"):
        text = site.browser("dev").get(address).text
        assert "&lt;x-markup" in text
        assert "<x-markup" not in text and "\u202e" not in text


def test_a_poll_gets_the_page_only_once_it_has_changed(site):
    path, client = site.pull(site.repository(private=False), FORMAT), site.browser()
    revision = client.get(f"{path}.json").json["revision"]
    assert client.get(f"{path}?since={revision}").status_code == 204
    assert client.get(f"{path}?since={revision - 1}").status_code == 200


def test_a_long_list_of_findings_is_cut_on_the_page_and_whole_in_the_json(site):
    many = rejection(Gate.FORMAT, *(finding(f"Problem {number}.") for number in range(230)))
    path, client = site.pull(site.repository(), many), site.browser("dev")
    assert "And 30 more" in client.get(path).text
    assert len(client.get(f"{path}.json").json["verdicts"][0]["findings"]) == 230


def test_a_list_that_is_cut_keeps_what_needs_attention(site):
    waived, last = [finding(f"Problem {number}.") for number in range(200)], finding("The last problem.")
    passing = [MatrixTest(f"test_{number}", "passed") for number in range(5000)]
    rows = [MatrixRow(f"BR-{number}", "", Coverage.COVERED) for number in range(500)]
    rows.append(MatrixRow("BR-last", "", Coverage.FAILING, (*passing, MatrixTest("test_last", "failed"))))
    records = [ChecklistItem(f"Record {number}.", "adr.md", number == 300) for number in range(301)]
    verdict = rejection(Gate.QA, *waived, last, matrix=tuple(rows), checklist=tuple(records))
    waiver = Waived(tuple(each.id for each in waived), "lead", "Agreed.")
    text = words(site.browser("dev").get(site.pull(site.repository(), FORMAT, verdict, waiver)))
    assert all(each in text for each in ("The last problem.", "BR-last", "test_last", "Record 300."))
    assert "And 4,991 more" in text and "And 201 more" in text


def test_thousands_of_sign_offs_cost_a_page_no_more_than_their_json(site):
    many = tuple(finding(f"Problem {number}.", Severity.SIGNOFF) for number in range(5000))
    path, client = site.pull(site.repository(), FORMAT, QA, Verdict(Gate.SECOPS, many)), site.browser("dev")
    assert "And 4,800 more" in client.get(path).text

    def seconds(address):
        started = time.thread_time()
        client.get(address)
        return time.thread_time() - started

    assert seconds(path) < 5 * seconds(f"{path}.json")


def test_a_long_timeline_is_paged_and_an_update_stays_on_its_page(site):
    path = site.pull(site.repository(), *(Rechecked(f"person-{number}") for number in range(120)))
    client, pages = site.browser("dev"), []
    while path:
        text = client.get(path).text
        pages.append(re.findall(r"person-(\d+) asked", text))
        assert path.partition("?")[2] in re.search('data-live="([^"]+)"', text)[1]
        path = (older := re.search('rel="next" href="([^"#]+)', text)) and older[1]
    assert [len(page) for page in pages] == [50, 50, 20]
    assert [int(number) for page in pages for number in page] == list(reversed(range(120)))


def test_every_answer_has_a_strict_policy_and_nothing_inline(site):
    path, client = site.pull(site.repository(), FORMAT, rejection()), site.browser("dev")
    for address in (path, "/pulls", "/overview", "/nowhere", "/setup"):
        page = client.get(address)
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self'; style-src")
        assert "unsafe" not in page.headers["Content-Security-Policy"]
        assert page.headers["Cache-Control"] == "no-store"
        assert not re.search(r"<style|<script>|\sstyle=|\son[a-z]+=|src=\"(?!/-/)", page.text)

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from bot.report.checks import check_runs
from bot.report.review import Review
from rules.events import Rechecked, SecretsSeen, Unblocked, Waived
from rules.sequence import Action, Inputs, InvalidGateActionError, Status, derive, record, standing_of
from rules.verdict import Finding, Gate, Severity, Verdict

BLOCK = Finding("b" * 16, "some/rule", Severity.BLOCK, "Wrong.", "Fix it.")
SIGNOFF = Finding("5" * 16, "other/rule", Severity.SIGNOFF, "Needs a person.", "Ask one.")
NOTE = Finding("0" * 16, "third/rule", Severity.NOTE, "Worth knowing.", "Nothing.")


class Pull:
    def __init__(self, allowed=3):
        self.allowed, self.draft, self.title, self.events = allowed, False, "first", []
        self.push("A")

    def push(self, head, patch=None):
        self.head, self.patch = head, patch or head

    @property
    def inputs(self):
        digests = {gate: f"{self.head} {self.title if gate is not Gate.QA else ''}" for gate in Gate}
        return Inputs(self.head, digests, self.allowed, self.draft)

    @property
    def standing(self):
        return derive(self.inputs, self.events)

    def answer(self, gate, *findings, **more):
        event = record(self.inputs, self.events, Verdict(gate, findings, **more), self.inputs.digests[gate], self.patch)
        self.events += [event] if event else []
        return event

    def reach(self, gate):
        while self.standing.current and self.standing.current.gate is not gate:
            self.answer(self.standing.current.gate)

    def reject(self, gate, head, patch=None, **more):
        self.push(head, patch)
        self.reach(gate)
        return self.answer(gate, BLOCK, **more)

    def used(self, gate):
        return next(each.corrections_used for each in self.standing.gates if each.gate is gate)


def test_the_gates_come_in_order_and_end_with_the_user():
    pull, seen = Pull(), []
    for gate in Gate:
        seen.append(pull.standing.status)
        pull.answer(gate, NOTE)
    assert seen == ["awaiting_format", "awaiting_qa", "awaiting_secops"]
    assert (pull.standing.status, pull.standing.next_action, pull.standing.green) == ("awaiting_user", "done", True)


@pytest.mark.parametrize(("reached", "early"), [(Gate.FORMAT, Gate.QA), (Gate.QA, Gate.SECOPS), (None, Gate.QA)])
def test_a_verdict_out_of_order_is_refused(reached, early):
    pull = Pull()
    pull.reach(reached)
    with pytest.raises(InvalidGateActionError, match=pull.standing.status):
        pull.answer(early)


def test_a_gate_cannot_take_back_its_rejection_on_the_same_inputs():
    pull = Pull()
    pull.reject(Gate.QA, "A")
    with pytest.raises(InvalidGateActionError):
        pull.answer(Gate.QA)


def test_a_verdict_on_stale_inputs_is_dropped():
    pull = Pull()
    read = pull.inputs.digests[Gate.FORMAT]
    pull.push("B")
    assert record(pull.inputs, pull.events, Verdict(Gate.FORMAT), read, "A") is None


def test_an_edit_after_approval_is_judged_again_by_the_gates_that_read_it():
    pull = Pull()
    pull.reach(None)
    pull.title = "second"
    assert pull.standing.status is Status.AWAITING_FORMAT
    pull.answer(Gate.FORMAT)
    assert pull.standing.status is Status.AWAITING_SECOPS


def test_a_return_to_earlier_inputs_does_not_bring_back_their_approval():
    pull = Pull()
    pull.reach(None)
    pull.reject(Gate.QA, "B")
    pull.push("A")
    pull.answer(Gate.FORMAT)
    assert (pull.standing.status, pull.standing.next_action) == (Status.AWAITING_QA, Action.RUN)


def test_an_approval_that_upholds_the_last_is_a_confirmation():
    pull = Pull()
    assert not pull.answer(Gate.FORMAT).confirmation
    pull.push("B")
    assert pull.answer(Gate.FORMAT).confirmation
    pull.push("C")
    assert not pull.answer(Gate.FORMAT, SIGNOFF).confirmation
    pull.reject(Gate.FORMAT, "D")
    pull.push("E")
    assert not pull.answer(Gate.FORMAT).confirmation


@pytest.mark.parametrize("gate", [Gate.QA, Gate.SECOPS])
def test_the_fourth_rejection_blocks_until_a_person_unblocks(gate):
    pull = Pull()
    for head, left in zip("ABC", (2, 1, 0), strict=True):
        pull.reject(gate, head)
        assert (pull.standing.next_action, pull.standing.corrections_left) == (Action.CORRECT, left)
    pull.reject(gate, "D")
    pull.push("E")
    pull.allowed = 10
    pull.events += [Rechecked("author"), Waived((BLOCK.id,), "maintainer", "fine")]
    assert (pull.standing.status, pull.standing.next_action) == (Status.BLOCKED, Action.BLOCKED)
    with pytest.raises(InvalidGateActionError):
        pull.answer(Gate.FORMAT)
    pull.events.append(Unblocked("maintainer"))
    assert (pull.standing.status, pull.used(gate)) == (Status.AWAITING_FORMAT, 0)


def test_each_gate_counts_for_itself_and_its_approval_resets_it():
    pull = Pull()
    pull.reject(Gate.SECOPS, "A")
    pull.reject(Gate.QA, "B")
    assert (pull.used(Gate.QA), pull.used(Gate.SECOPS)) == (1, 1)
    pull.reject(Gate.SECOPS, "C")
    assert (pull.used(Gate.QA), pull.used(Gate.SECOPS)) == (0, 2)


def test_one_patch_counts_once_across_rebases():
    pull = Pull()
    for head in "ABCDE":
        pull.reject(Gate.QA, head, patch="same")
    assert pull.used(Gate.QA) == 1


def test_what_is_not_the_authors_attempt_counts_nothing():
    pull = Pull(allowed=0)
    pull.reject(Gate.FORMAT, "A")
    pull.reject(Gate.QA, "B", excused=True)
    pull.reject(Gate.QA, "C", error="no sandbox")
    pull.draft = True
    pull.reject(Gate.QA, "D")
    pull.draft = False
    pull.push("E")
    pull.reach(None)
    pull.events.append(Rechecked("author"))
    pull.reject(Gate.QA, "E")
    assert (pull.standing.next_action, pull.used(Gate.QA)) == (Action.CORRECT, 0)


def test_an_author_without_a_limit_is_never_blocked():
    pull = Pull(allowed=None)
    for head in "ABCDEF":
        pull.reject(Gate.QA, head)
    assert (pull.standing.next_action, pull.standing.corrections_left) == (Action.CORRECT, None)


def test_an_error_is_never_green_cannot_be_waived_and_is_recorded_once():
    pull = Pull()
    pull.reach(Gate.SECOPS)
    assert pull.answer(Gate.SECOPS, BLOCK, error="it crashed")
    assert pull.answer(Gate.SECOPS, BLOCK, error="it crashed") is None
    pull.events.append(Waived((BLOCK.id,), "maintainer", "fine"))
    assert (pull.standing.erred, pull.standing.green, pull.standing.next_action) == (True, False, Action.RUN)


def test_a_signoff_lets_the_sequence_go_on_and_holds_back_the_green():
    pull = Pull()
    pull.answer(Gate.FORMAT, SIGNOFF)
    pull.reach(None)
    assert (pull.standing.status, pull.standing.open_signoffs) == (Status.AWAITING_USER, (SIGNOFF,))
    assert not pull.standing.green
    pull.events.append(Waived((SIGNOFF.id,), "maintainer", "rotated"))
    assert pull.standing.green


def test_waiving_every_block_approves_the_gate():
    pull = Pull()
    pull.reject(Gate.QA, "A")
    pull.events.append(Waived((BLOCK.id,), "maintainer", "false alarm"))
    assert (pull.standing.status, pull.used(Gate.QA)) == (Status.AWAITING_SECOPS, 0)


def test_a_secret_is_shown_early_only_for_the_change_that_holds_it():
    pull = Pull()
    pull.events.append(SecretsSeen((BLOCK,), pull.inputs.digests[Gate.SECOPS], "A"))
    assert pull.standing.early_secrets == (BLOCK,)
    pull.push("B")
    assert pull.standing.early_secrets == ()


def test_a_local_run_stands_at_its_first_gate_without_approval():
    standing = standing_of([Verdict(Gate.FORMAT), Verdict(Gate.QA, (BLOCK,)), Verdict(Gate.SECOPS, error="no")])
    assert (standing.status, standing.next_action) == (Status.AWAITING_QA, Action.CORRECT)


class AnyOrderOfEvents(RuleBasedStateMachine):
    """Gates start on whatever is current and answer late, twice or never, among pushes, edits and commands.

    What was truly said is kept apart from the sequence, and the published check is held against it.
    """

    def __init__(self):
        super().__init__()
        self.pull = Pull(allowed=1)
        self.started, self.said, self.waived = [], [], set()
        self.blocked = False

    @rule(head=st.sampled_from("ABC"))
    def push(self, head):
        self.pull.push(head)

    @rule(title=st.sampled_from(["first", "second"]), draft=st.booleans())
    def edit(self, title, draft):
        self.pull.title, self.pull.draft = title, draft

    @rule(gate=st.sampled_from(Gate))
    def start(self, gate):
        self.started.append((gate, self.pull.inputs))

    @rule(
        data=st.data(), findings=st.sets(st.sampled_from([BLOCK, SIGNOFF, NOTE])), error=st.sampled_from([None, "no"])
    )
    def answer_late(self, data, findings, error):
        if self.started:
            gate, inputs = data.draw(st.sampled_from(self.started))
            self._answer(Verdict(gate, tuple(sorted(findings, key=repr)), error), inputs)

    @rule(findings=st.lists(st.sampled_from([(), (), (), (SIGNOFF,), (BLOCK,)]), min_size=3, max_size=3))
    def run_through(self, findings):
        for gate, found in zip(Gate, findings, strict=True):
            self._answer(Verdict(gate, found), self.pull.inputs)

    @rule(finding=st.sampled_from([BLOCK, SIGNOFF]))
    def waive(self, finding):
        self.waived.add(finding.id)
        self.pull.events.append(Waived((finding.id,), "maintainer", "fine"))

    @rule()
    def recheck(self):
        self.said.clear()
        self.pull.events.append(Rechecked("author"))

    @rule()
    def unblock(self):
        self.blocked = False
        self.pull.events.append(Unblocked("maintainer"))

    def _answer(self, verdict, inputs):
        pull = self.pull
        try:
            event = record(pull.inputs, pull.events, verdict, inputs.digests[verdict.gate], inputs.head)
        except InvalidGateActionError:
            return
        if event:
            pull.events.append(event)
            self.said.append((verdict, inputs.head, inputs.digests[verdict.gate]))
            self.blocked |= event.blocks

    def _earned(self, gate):
        now = (self.pull.head, self.pull.inputs.digests[gate])
        said = [each for each in self.said if each[0].gate is gate]
        if not said or said[-1][1:] != now or said[-1][0].error:
            return False
        return all(each.severity is Severity.NOTE or each.id in self.waived for each in said[-1][0].findings)

    @invariant()
    def the_check_passes_exactly_when_every_gate_approved_this_commit_and_no_signoff_is_open(self):
        review = Review("acme/shop", 1, self.pull.head, "work", "author", self.pull.draft, self.pull.standing)
        (check,) = [report for report in check_runs(review) if report.name == "prgate"]
        passes = check.conclusion in ("success", "neutral", "skipped")
        assert passes == (all(map(self._earned, Gate)) and not self.blocked)


TestAnyOrderOfEvents = AnyOrderOfEvents.TestCase
TestAnyOrderOfEvents.settings = settings(max_examples=120, stateful_step_count=25)

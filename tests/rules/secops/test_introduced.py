from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from rules.change import Blob, ChangedFile
from rules.secops import kinds
from rules.secops.code import introduced
from rules.secops.weakness import Confidence, Weakness

CALLS = st.lists(st.sampled_from(["eval(a)", "eval(b)", "eval(c)"]), max_size=4)


@given(st.lists(st.tuples(CALLS, CALLS), max_size=4))
def test_a_change_introduces_what_it_has_more_of_wherever_it_moves_the_rest(versions):
    files, found = [], {}
    for number, pair in enumerate(versions):
        files.append(ChangedFile(Blob(f"{number}.py", "old"), Blob(f"{number}.py", "new")))
        for blob, calls in zip((files[-1].old, files[-1].new), pair, strict=True):
            found[blob] = [Weakness(kinds.CODE_INJECTION, Confidence.LIKELY, "ruff", (range(1, 2),), c) for c in calls]
    old, new = (Counter(call for pair in versions for call in pair[side]) for side in (0, 1))
    assert Counter(each.weakness.code for each in introduced(files, found)) == new - old

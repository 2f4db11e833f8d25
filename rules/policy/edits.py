"""What a change that edits the policy is told."""

from rules.policy.load import MISNAMED_PATH, RENAME, InvalidPolicyError, load_policy
from rules.policy.model import POLICY_PATH
from rules.verdict import Finding, Severity, finding_id

MISNAMED = Finding(
    finding_id("policy/misnamed", MISNAMED_PATH),
    "policy/misnamed",
    Severity.BLOCK,
    "This policy's name ends in `.yaml`.",
    RENAME,
    MISNAMED_PATH,
)


def edit_findings(proposed: bytes | None) -> tuple[Finding, ...]:
    """`proposed` is the file as the change leaves it, or None where it deletes it."""
    content = "deleted" if proposed is None else proposed.hex()
    signoff = Finding(
        finding_id("policy/edited", POLICY_PATH, content),
        "policy/edited",
        Severity.SIGNOFF,
        f"This change {'deletes' if proposed is None else 'edits'} the policy, which takes effect once it is merged.",
        "Have a maintainer read the edit and sign it off.",
        POLICY_PATH,
    )
    try:
        load_policy(proposed)
    except InvalidPolicyError as error:
        return signoff, *(
            Finding(
                finding_id("policy/invalid", POLICY_PATH, content, problem.message),
                "policy/invalid",
                Severity.BLOCK,
                f"The edited policy is invalid: {problem.message}",
                "Correct it. Once merged, an invalid policy fails every pull request.",
                POLICY_PATH,
                problem.line,
            )
            for problem in error.problems
        )
    return (signoff,)

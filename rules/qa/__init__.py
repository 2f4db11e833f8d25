"""The QA gate's rules: the suite's result and the rule-to-test matrix."""

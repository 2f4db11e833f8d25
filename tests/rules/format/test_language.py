import pytest

from rules.change import Description
from rules.format.gate import pull_findings
from rules.policy.load import load_policy


def rules(title, body, policy):
    return [finding.rule for finding in pull_findings(Description(title, body), load_policy(policy))]


@pytest.mark.parametrize(
    ("language", "title", "passes"),
    [
        ("en", "fix: don’t drop “naïve” names — № 5 → café… 🧹", True),
        ("en", "perf: save 5 μs on Δt", True),
        ("en", "fix: translate `Поиск`", True),
        ("en", "fix: translate «Поиск»", True),
        ("en", "chore: 2.0", True),
        ("en", "fix: искать по дате", False),
        ("en", 'fix: "искать по дате"', False),
        ("en", "fix: 修复搜索", False),
        ("en", "fix: mend 検索", False),
        ("en", "fix: διόρθωση of search", False),
        ("en", "fix: mend the сache", False),
        ("en", "fix(поиск): rank by date", False),
        ("ru", "fix(search): добавить retry в GitHub API", True),
        ("en", "fix: `искать по дате`", False),
        ("en", "fix: `rank()`", True),
        ("en", "fix: reviewed-by: искать по дате", False),
        ("ru", "fix(rate-limit): добавить retry", True),
        ("ru", "fix(search): add a retry", False),
        ("greek", "fix: διόρθωση του cache", True),
        ("Japanese", "fix: キャッシュを修正", True),
        ("Han", "fix: 修复cache问题", True),
        ("Han", "fix: искать", False),
    ],
)
def test_a_titles_language_is_judged_by_script(language, title, passes):
    expected = [] if passes else ["format/title-language"]
    assert rules(title, "", f"format: {{title: {{language: {language}}}}}") == expected


@pytest.mark.parametrize(
    "aside",
    [
        "## Заметки",
        "`ошибка`",
        "```\nошибка\n```",
        "> ошибка",
        "<!-- подсказка -->",
        "[статья](https://example.invalid/статья)",
        "https://example.invalid/статья",
        "![снимок](a.png)",
        "Co-authored-by: Автор <a@example.invalid>",
    ],
)
def test_what_is_not_prose_may_be_in_any_language(aside):
    assert rules("fix: rank", f"Ranks by date.\n\n{aside}", "format: {body: {language: en}}") == []


@pytest.mark.parametrize(
    "prose", ["Ranks by дате.", "按日期排序。", "<div>по дате</div>", "ERROR по дате", "| a |\n|---|\n| дата |"]
)
def test_an_english_body_refuses_prose_in_any_other_script(prose):
    assert rules("fix: rank", f"It is quicker.\n\n{prose}", "format: {body: {language: en}}") == [
        "format/body-language"
    ]


@pytest.mark.parametrize(
    ("why", "passes"),
    [
        ("Старые записи шли первыми.", True),
        ("Нужен graceful shutdown handler для Kubernetes readiness probe.", True),
        ("Обновил eslint, prettier, webpack, babel, jest и vite.", True),
        ("Нужны:\n- rate limiter\n- circuit breaker\n- src/search/rank.py", True),
        ("Падало:\n\n> the connection was refused by the remote host after three tries", True),
        ('Падало с "the connection was refused by the remote host".', True),
        ("Надо.\n\nCloses #4\nFixes [it](https://github.com/a/b/issues/5)\nResolves #6.", True),
        ("Надо.\n\n## Checklist\n- [x] I have added tests", True),
        ("Падало с ошибкой connection refused by remote host", True),
        ("Ошибка 'the connection was refused by the remote host'", True),
        ("Падало:\nTraceback (most recent call last):\nOSError: the remote host refused the connection", True),
        ("Redis, Kafka", True),
        ("See SHOP-12.", True),
        ("Too slow", False),
        ("- faster\n- safer\n- less memory", False),
        ("OLD RESULTS CAME FIRST IN SEARCH", False),
        ("### Details\nResults drifted.", False),
        ("Ну вот, old results came first there, and the new ones came last", False),
        ("Old results came first.", False),
        ("Results drifted.", False),
        ("Old results came first in every search, увы.", False),
        ("Old results came first. `старые записи шли первыми во всех списках`", False),
        ("Надо 按日期排序", False),
    ],
)
def test_a_russian_body_may_hold_english_terms_but_not_english_prose(why, passes):
    body = f"## Что сделано\nПоиск сортирует записи по дате.\n\n## Почему\n{why}"
    assert rules("fix(search): rank", body, "preset: strict-ru") == ([] if passes else ["format/body-language"])


def test_russian_headings_do_not_make_a_body_russian():
    body = "## Что сделано\nRanking\n\n## Почему\nSpeed"
    assert rules("fix(search): rank", body, "preset: strict-ru") == ["format/body-language"]

"""Languages, as the Unicode scripts that they are written in."""

from functools import lru_cache

_SCRIPTS = {
    "en": ("Latin",),
    "ru": ("Cyrillic",),
    "Japanese": ("Han", "Hiragana", "Katakana"),
    "Korean": ("Hangul", "Han"),
}
_NAMES = {"en": "English", "ru": "Russian", "Japanese": "Japanese", "Korean": "Korean"}
_SYNONYMS = {"any": "any", "en": "en", "ru": "ru", "english": "en", "russian": "ru", "chinese": "Han"}


def language_named(name: str) -> str:
    """The one spelling of a language that a policy names."""
    if known := _SYNONYMS.get(name.casefold()):
        return known
    script = name.title().replace(" ", "_")
    if script in _SCRIPTS or _is_script(script):
        return script
    raise ValueError(f"`{name}` is not `en`, `ru`, `any` or the name of a script, such as `Latin`, `Greek` or `Han`")


def name_of(language: str) -> str:
    return _NAMES.get(language, f"the {language} script")


def scripts_of(language: str) -> tuple[str, ...]:
    return _SCRIPTS.get(language, (language,))


@lru_cache(maxsize=65536)
def is_in(letter: str, scripts: tuple[str, ...]) -> bool:
    if letter.isascii():
        return "Latin" in scripts
    import re2  # Python's own Unicode tables hold no scripts, and most text never gets here

    return re2.match("|".join(rf"\p{{{script}}}" for script in scripts), letter) is not None


def _is_script(name: str) -> bool:
    import re2

    # `\p` also takes `Any` and the general categories, all of which have shorter names than any script but Yi.
    if not name.isidentifier() or (len(name) < 3 and name != "Yi"):
        return False
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(rf"\p{{{name}}}", options)
    except re2.error:
        return False
    return True

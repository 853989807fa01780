"""The supported languages, and what is known about a program without any model."""

from rastaserver.languages.c import C
from rastaserver.languages.go import GO
from rastaserver.languages.java import JAVA
from rastaserver.languages.javascript import JAVASCRIPT
from rastaserver.languages.language import Language
from rastaserver.languages.php import PHP
from rastaserver.languages.python import PYTHON
from rastaserver.languages.r import R
from rastaserver.languages.ruby import RUBY

LANGUAGES: dict[str, Language] = {
    language.name: language for language in (PYTHON, JAVA, R, JAVASCRIPT, C, GO, RUBY, PHP)
}

"""Which licences let text be shared in a CC BY-SA dataset."""

import re
from collections.abc import Iterable

# Non-commercial and no-derivatives terms do not match: they would bind the whole dataset.
_OPEN = re.compile(r"(cc0|ccby|ccbysa)([1-4][05])?(international|unported|universal)?|publicdomain")


def _key(license: str) -> str:
    return re.sub(r"[\W_]", "", license.casefold())


def is_shareable(license: str | None, also: Iterable[str] = ()) -> bool:
    """True for CC0, CC BY, CC BY-SA, the public domain and those in `also`, however punctuated.

    Text with no stated licence goes by the name `unknown`.
    """
    key = _key(license or "unknown")
    return bool(_OPEN.fullmatch(key)) or key in map(_key, also)

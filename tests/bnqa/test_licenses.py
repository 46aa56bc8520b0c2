import pytest

from bnqa.licenses import is_shareable


@pytest.mark.parametrize(
    "license",
    ["CC BY-SA 4.0", "cc-by-sa-3.0", "CC0 1.0", "CC BY 4.0 International", "Public Domain"],
)
def test_open_licences_are_known_however_they_are_typed(license):
    assert is_shareable(license)


@pytest.mark.parametrize(
    "license", [None, "", "unknown", "CC BY-NC 4.0", "CC BY-ND", "not CC BY", "All rights reserved"]
)
def test_any_other_needs_the_users_word(license):
    assert not is_shareable(license, ["ODC-By"])
    assert is_shareable(license, [(license or "unknown").upper()])
